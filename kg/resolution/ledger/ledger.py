"""Stores every version of every node, so that any earlier state can be read or restored.

A key is a portable IRI, or, if it has a space, an index for later entries such as `id artist x:2`.
What a private member adds to a node lies under a key of its own: see `private_layer`.
"""

import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from linernotes.kg.resolution.ledger.nodes import EMPTY, Node
from linernotes.kg.sharing import Sharing
from linernotes.kg.sqlite import connect

_SCHEMA = """
CREATE TABLE IF NOT EXISTS versions (
    key TEXT, entry INTEGER, owner TEXT, facts TEXT, notes TEXT, PRIMARY KEY (key, entry)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_entry ON versions (entry);
"""
"""The index finds what the latest entries changed. Where a query reads most rows, `+entry` keeps
SQLite from using it, since a scan is quicker."""
_LATEST = """SELECT key, owner, facts, notes, MAX(entry) FROM versions
    WHERE +entry <= ? AND key >= ? AND key < ? GROUP BY key"""
_AFTER_ALL = "\U0010ffff"
MEMBER = "member "
"""The prefix of the key that marks a listener as a member."""
_PRIVATE = "private "
_MANY_CHANGES = 500_000
_AT_ONCE = 500
"""The most texts that one query searches for. SQLite limits the depth of an expression."""


def layer_key(key: str, member: str) -> str:
    """Return the key under which a private member's layer holds its part of a node."""
    return f"{_PRIVATE}{key} {member}"


def split_key(key: str) -> tuple[str, str]:
    """Return the key of the node, and the member in whose layer this part of it lies, or ""."""
    if not key.startswith(_PRIVATE):
        return key, ""
    node, _, member = key.removeprefix(_PRIVATE).rpartition(" ")
    return node, member


def _node(owner: str, facts: str, notes: str) -> Node:
    return Node(
        owner, tuple(facts.split("\n")) if facts else (), tuple(notes.split("\n")) if notes else ()
    )


class Ledger:
    """The nodes as they are after one entry, plus the unsaved changes of the next."""

    layer = ""
    """The private member whose layer is read and written, if any."""

    def __init__(self, database: sqlite3.Connection, position: int) -> None:
        self.database = database
        self.position = position
        """The id of the last entry that it holds."""
        self.unsaved: dict[str, Node | None] = {}
        """The nodes that the current entry has changed, with None for a deleted one."""
        self.nodes_aside = 0
        """How many nodes `set_aside` has written. They are not in `unsaved`."""
        self.final_sharing: Mapping[str, Sharing] = {}
        """While old entries are applied again, how much each member shares after the last."""
        self._is_aside_unsaved = False
        self._read: dict[str, Node | None] = {}
        self._searches: dict[tuple[object, ...], dict[str, Node]] = {}

    @classmethod
    def open(cls, file: Path | None, position: int) -> "Ledger":
        """Open a ledger's file at a position, or a temporary ledger if there is no file."""
        return cls(connect(file or "", _SCHEMA), position)

    def at(self, position: int) -> "Ledger":
        """Return this ledger as it was after an earlier entry."""
        return Ledger(self.database, position)

    def trial(self) -> "Ledger":
        """Return a ledger with the same unsaved changes, whose further changes are thrown away."""
        trial = self.at(self.position)
        trial.unsaved = dict(self.unsaved)
        return trial

    def copy(self, file: Path | None, position: int) -> "Ledger":
        """Copy the ledger up to a position into a new file.

        Not a byte of later entries is copied.
        """
        new = Ledger.open(file, position)
        source = self.database.execute("PRAGMA database_list")
        new.database.execute("ATTACH ? AS old", (source.fetchall()[0][2],))
        new.database.execute(
            "INSERT INTO versions SELECT * FROM old.versions WHERE +entry <= ?", (position,)
        )
        new.database.execute("DETACH old")
        return new

    def close(self) -> None:
        self.database.close()

    def before(self, key: str) -> Node | None:
        """Return a node as it was before the current entry, reading it only once."""
        if not self.position:
            return None
        if key not in self._read:
            self._read[key] = self.fetch(key)
        return self._read[key]

    def fetch(self, key: str) -> Node | None:
        """Read a saved node from the database."""
        row = self.database.execute(
            """SELECT owner, facts, notes FROM versions WHERE key = ? AND entry <= ?
            ORDER BY entry DESC LIMIT 1""",
            (key, self.position),
        ).fetchone()
        return _node(*row) if row and row[0] is not None else None

    def get(self, key: str) -> Node | None:
        """Return a node with its unsaved changes, or None if there is none."""
        if key in self.unsaved:
            return self.unsaved[key]
        return self.before(key) if self.position else None

    def __getitem__(self, key: str) -> Node:
        return self.get(key) or EMPTY

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def put(self, key: str, node: Node | None) -> None:
        """Set a node, or delete it if it is None."""
        if node == self.before(key):
            self.unsaved.pop(key, None)
        else:
            self.unsaved[key] = node

    def changed(self) -> Iterator[str]:
        """Yield the keys that the current entry has changed, outside the private layers."""
        return (key for key in self.unsaved if not key.startswith(_PRIVATE))

    def set_aside(self, nodes: Collection[tuple[str, Node]]) -> None:
        """Write new nodes to a temporary table until `save`. The current entry cannot read them."""
        self.database.execute("CREATE TEMP TABLE IF NOT EXISTS aside (key, owner, facts, notes)")
        self.database.execute("SAVEPOINT aside")
        self.database.executemany(
            "INSERT INTO aside VALUES (?, ?, ?, ?)",
            (
                (key, node.owner, "\n".join(node.facts), "\n".join(node.notes))
                for key, node in nodes
            ),
        )
        self.database.execute("RELEASE aside")
        self.nodes_aside += len(nodes)
        self._is_aside_unsaved = True

    def nodes(self, start: str = "") -> Iterator[tuple[str, Node]]:
        """Yield the saved nodes whose keys have this prefix."""
        rows = self.database.execute(_LATEST, (self.position, start, start + _AFTER_ALL))
        return (
            (key, _node(owner, facts, notes))
            for key, owner, facts, notes, _ in rows
            if owner is not None
        )

    def containing(self, part: Literal["facts", "notes"], texts: Iterable[str]) -> dict[str, Node]:
        """Find the nodes, saved or not, that have any of these texts. It reads the whole ledger."""
        found = self.containing_in_any_layer(part, texts)
        return {key: node for key, node in found.items() if not key.startswith(_PRIVATE)}

    def containing_in_any_layer(
        self, part: Literal["facts", "notes"], texts: Iterable[str]
    ) -> dict[str, Node]:
        sought = sorted(set(texts))
        # Each private member's layer may ask the same.
        if (search := (self.position, part, *sought)) not in self._searches:
            self._searches[search] = self._saved_containing(part, sought)
        saved = self._searches[search]
        found = {key: node for key, node in saved.items() if key not in self.unsaved}
        if sought:
            pattern = re.compile("|".join(map(re.escape, sought)))
            for key, node in self.unsaved.items():
                if node and pattern.search("\n".join(getattr(node, part))):
                    found[key] = node
        return found

    def _saved_containing(self, part: str, texts: list[str]) -> dict[str, Node]:
        found = dict[str, Node]()
        for start in range(0, len(texts), _AT_ONCE) if self.position else []:
            some = texts[start : start + _AT_ONCE]
            query = f"""SELECT key, owner, facts, notes FROM versions AS v
                WHERE +entry <= ? AND ({" OR ".join([f"instr({part}, ?)"] * len(some))})
                AND NOT EXISTS (SELECT 1 FROM versions
                    WHERE key = v.key AND entry > v.entry AND entry <= ?)"""
            rows = self.database.execute(query, (self.position, *some, self.position))
            found |= {key: _node(*rest) for key, *rest in rows}
        return found

    def keys(self, start: str) -> list[str]:
        return [key for key, _ in self.nodes(start)] if self.position else []

    def members(self) -> set[str]:
        return {key.removeprefix(MEMBER) for key in self.keys(MEMBER)}

    def admit(self, listener: str) -> None:
        self.put(MEMBER + listener, self[MEMBER + listener])

    def is_member(self, listener: str) -> bool:
        return MEMBER + listener in self

    def layers_of(self, key: str) -> list[str]:
        """Return the members whose saved layers add to a node."""
        found = map(split_key, self.keys(layer_key(key, "")))
        return [member for node, member in found if node == key]

    def in_layers(self, start: str) -> list[tuple[str, str]]:
        """Return the key and the member of each saved private node whose key starts so."""
        return list(map(split_key, self.keys(_PRIVATE + start)))

    def first_noting(self, key: str, note: str) -> int:
        """Return the id of the first entry after which the node had this note."""
        query = "SELECT MIN(entry) FROM versions WHERE key = ? AND instr(notes, ?)"
        return int(self.database.execute(query, (key, note)).fetchone()[0])

    def owned_by(self, listener: str) -> list[str]:
        """Return the keys of the nodes that a listener owns or ever owned."""
        query = "SELECT DISTINCT key FROM versions WHERE owner = ?"
        return [key for (key,) in self.database.execute(query, (listener,))]

    def changed_after(self, position: int) -> set[str]:
        query = "SELECT key FROM versions WHERE entry > ? AND entry <= ?"
        return {key for (key,) in self.database.execute(query, (position, self.position))}

    def has_changed_much(self, position: int, most: int = _MANY_CHANGES) -> bool:
        """Return whether too many nodes have changed since a position to compare in memory."""
        query = "SELECT 1 FROM versions WHERE entry > ? AND entry <= ? LIMIT 1 OFFSET ?"
        if position >= self.position:
            return False
        limits = position, self.position, min(most, _MANY_CHANGES)
        return bool(self.database.execute(query, limits).fetchone())

    def begin(self) -> None:
        """Start a transaction, and delete any versions that lie past the position."""
        self.database.execute("BEGIN IMMEDIATE")
        self.database.execute("DELETE FROM versions WHERE entry > ?", (self.position,))

    def save(self, entry: int) -> None:
        """Write the unsaved changes as the versions of this entry."""
        unsaved = self.unsaved
        self.database.executemany(
            "INSERT INTO versions VALUES (?, ?, ?, ?, ?)",
            (
                (key, entry, node.owner, "\n".join(node.facts), "\n".join(node.notes))
                if (node := unsaved[key]) is not None
                else (key, entry, None, None, None)
                for key in sorted(unsaved)
            ),
        )
        if self._is_aside_unsaved:
            self.database.execute(
                "REPLACE INTO versions SELECT key, ?, owner, facts, notes FROM aside ORDER BY key",
                (entry,),
            )
            self.database.execute("DELETE FROM aside")
            self._is_aside_unsaved = False
        self.position, self.unsaved, self._read, self._searches = entry, {}, {}, {}

    def commit(self) -> None:
        self.database.execute("COMMIT")
