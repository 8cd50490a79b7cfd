"""Nodes as triples in their graphs, and how two states of the ledger differ in those."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kg.graphs import Graphs
from kg.identity import HERE
from kg.resolution.entailed import entailed, whole
from kg.resolution.ledger import Ledger
from kg.resolution.nodes import EMPTY, Node, bare, predicate, turtle
from kg.resolution.scheme import scheme
from ontology.namespaces import DCTERMS, FOAF, LN, MO, OWL, RDF, RDFS, SKOS

ENTRIES = f"{HERE}log/"
"""What the keys of the entries' own descriptions start with."""

_GRAPHS = Graphs(HERE)
_MERE_MENTION = tuple(
    map(
        predicate,
        (RDF.type, RDFS.label, SKOS.altLabel, FOAF.maker, MO.track, MO.musicbrainz_guid),
    )
)
_OF_PLAYS = tuple(f"{HERE}{kind}/" for kind in ("plays", "listen", "rating", "log", "listener"))


class Block(NamedTuple):
    """Some triples of one graph, in Turtle."""

    graph: str
    text: str
    size: int


def _triples(key: str, node: Node, members: Container[str]) -> set[Block]:
    member = node.owner if node.owner in members else None
    home = _GRAPHS.log_of(member) if key.startswith(ENTRIES) else _GRAPHS.facts_of(member)
    triples, given = set(), scheme().get(key, EMPTY).facts
    inferred = [
        f"{line}\t{_GRAPHS.inferred_of(member)}" for line in entailed(node) if line not in given
    ]
    for line in (*node.facts, *inferred):
        said, _, graph = line.partition("\t")
        if said not in given:
            triples.add(Block(home, turtle(key, said), 1))
        if graph:
            triples.add(Block(graph, turtle(key, said), 1))
    return triples


def blocks(nodes: Iterable[tuple[str, Node]], members: Container[str]) -> Iterator[Block]:
    shared = _GRAPHS.facts
    for key, node in nodes:
        text = ";".join(node.facts)
        is_mixed = "\t" in text or ";^" in text or text.startswith("^") or key.startswith(ENTRIES)
        if is_mixed or (node.notes and entailed(node)):
            yield from _triples(key, node, members)
        elif text:
            home = _GRAPHS.facts_of(node.owner) if node.owner in members else shared
            yield Block(home, f"<{key}> {text} .\n", len(node.facts))


def all_blocks(ledger: Ledger) -> Iterator[Block]:
    yield from blocks(scheme().items(), ())
    yield from blocks(ledger.nodes(), ledger.members())


def count_facts(ledger: Ledger) -> int:
    nodes = (node for key, node in ledger.nodes() if not key.startswith(ENTRIES))
    return sum(len(set(map(bare, node.facts))) for node in nodes)


def unsaved_changes(ledger: Ledger) -> tuple[int, int]:
    """How many facts the entry in hand has added, and how many it has removed."""
    added = removed = 0
    for key, node in ledger.unsaved.items():
        old, new = ledger.before(key) or EMPTY, node or EMPTY
        if old.facts or "\t" in "".join(new.facts):
            had, has = set(map(bare, old.facts)), set(map(bare, new.facts))
            added, removed = added + len(has - had), removed + len(had - has)
        else:
            added += len(new.facts)
    return added, removed


def unsaved_entailments(ledger: Ledger) -> int:
    """How many entailed facts the entry in hand has added."""
    return sum(
        len(set(lines).difference(entailed(ledger.before(key) or EMPTY)))
        for key, node in ledger.unsaved.items()
        if node and node.notes and (lines := entailed(node))
    )


@dataclass
class Difference:
    added: list[Block] = field(default_factory=list)
    removed: list[Block] = field(default_factory=list)
    """To be removed first: the graph takes "1" and "01" for one, so a triple may be in both."""
    listeners: set[str] = field(default_factory=set)
    """Whose facts differ."""
    joined: set[str] = field(default_factory=set)
    """Things that have come to be, or ceased to be, the same as another."""
    describes: bool = False
    """Whether more differs than plays and the names of what was played."""


def difference(old: Ledger, new: Ledger, keys: set[str]) -> Difference:
    """Between two states, given the keys that may differ."""
    found, were, are = Difference(), old.members(), new.members()
    for listener in were ^ are:
        if old.fetch(listener) and new.fetch(listener):
            keys = keys.union(new.owned_by(listener))
    for key in keys:
        before, after = old.fetch(key) or EMPTY, new.fetch(key) or EMPTY
        if before is EMPTY:
            found.added += blocks([(key, after)], are)
        else:
            had, has = _triples(key, before, were), _triples(key, after, are)
            if had == has:
                continue
            found.removed += had - has
            found.added += has - had if had <= has else has
        before, after = whole(before), whole(after)
        if key.startswith(ENTRIES) or not (before.facts or after.facts):
            continue
        found.listeners.update(filter(None, (before.owner, after.owner)))
        if not key.startswith(_OF_PLAYS):
            _note_descriptions(found, key, before, after)
    return found


def _note_descriptions(found: Difference, key: str, before: Node, after: Node) -> None:
    changed = set(before.facts).symmetric_difference(after.facts)
    plain = (*_MERE_MENTION, predicate(DCTERMS.identifier), predicate(LN.catalogued))
    found.describes |= not all(line.startswith(plain) for line in changed)
    if others := set(before.links(OWL.sameAs)).symmetric_difference(after.links(OWL.sameAs)):
        found.joined.update(others, [key])
