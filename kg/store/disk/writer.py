"""Carries out one write: applies the log to the ledger, builds a generation, and commits both."""

import hashlib
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from linernotes.kg.formats.report import Report
from linernotes.kg.log.entry import Entry
from linernotes.kg.log.logbook import Logbook, Stored, stored
from linernotes.kg.resolution import RULES, apply_entry
from linernotes.kg.resolution.catalogue_changes import few_together
from linernotes.kg.resolution.layer_routing import first_misplaced, last_choices, sharing_of_members
from linernotes.kg.resolution.ledger.ledger import Ledger
from linernotes.kg.resolution.quads import Difference, difference
from linernotes.kg.sharing import Sharing
from linernotes.kg.store.disk.draft import Draft
from linernotes.kg.store.disk.ledger_checksum import record_ledger
from linernotes.kg.store.disk.ledger_rewrite import Edit, Rewritten, rewritten
from linernotes.kg.store.disk.manifest import Manifest
from linernotes.kg.store.folder import FORMAT, Pointer, StoreFolder
from linernotes.kg.store.snapshot import Snapshot
from linernotes.ontology import ALIGNMENTS, GENRES_FILE, ONTOLOGY_FILE
from linernotes.ontology.namespaces import PREFIXES
from linernotes.queries.binder import FOLDER


@cache
def vocabulary() -> str:
    """Return a digest of the ontology, the genres and the rules. A change rebuilds the graph."""
    rules = f"{RULES} {sorted(PREFIXES.items())}".encode()
    files = ONTOLOGY_FILE, GENRES_FILE, *ALIGNMENTS, *sorted((FOLDER / "inference").iterdir())
    content = b"".join(file.read_bytes() for file in files) + rules
    return hashlib.sha256(content).hexdigest()[:16]


@contextmanager
def drafting(folder: StoreFolder, state: Pointer, models: Path) -> Iterator[Draft]:
    """Yield a draft in a new generation's folder, which is deleted unless it is committed."""
    with folder.new_generation() as number:
        draft = Draft(folder.generation(number), replace(state, generation=number), models)
        try:
            yield draft
        finally:
            draft.close()


class Write:
    """One transaction on the store.

    Nothing of it shows before `commit`, and it may be abandoned.
    """

    def __init__(
        self,
        folder: StoreFolder,
        log: Logbook,
        stack: ExitStack,
        share: Callable[["Write", Draft], Pointer],
    ) -> None:
        self._folder, self._log, self._stack, self._share = folder, log, stack, share
        self.before = folder.pointer() or Pointer()
        self.next = self.before
        """The next pointer, without the fields that the draft and the ledger fill in."""
        self.models = folder.generation(self.before.generation) / "models"
        self._manifest = Manifest(folder, self.before)
        self._is_replayed = False
        self.is_repair = False
        """Whether the write only rebuilds derived files, and changes no fact."""
        self._amendments: dict[int, Stored | None] = {}
        self._old: Ledger | None = None
        self._ledger: Ledger | None = None
        self._cut: set[str] = set()
        self._reusable = self.before.applied
        """The last entry up to which the current ledger can be copied."""
        self._difference: tuple[int, Difference] | None = None

    def _open(self, number: int, position: int) -> Ledger:
        ledger = Ledger.open(self._folder.ledger(number), position)
        self._stack.callback(ledger.close)
        return ledger

    def _work_on(self, number: int, position: int) -> Ledger:
        self.next = replace(self.next, ledger=number)
        self._ledger = self._open(number, position)
        self._difference = None
        self._ledger.begin()
        return self._ledger

    @property
    def ledger(self) -> Ledger:
        """The ledger that this write changes. It is opened on first use."""
        if self._ledger is None:
            opened = self._work_on(self.before.ledger, self.before.applied)
            self._old = opened.at(self.before.applied)
        assert self._ledger
        return self._ledger

    @property
    def is_replayed(self) -> bool:
        """Whether the ledger is new or much changed, so that nothing of the old graph is kept."""
        return self._is_replayed or bool(self._ledger and self._ledger.nodes_aside)

    @property
    def has_new_ledger(self) -> bool:
        return self.next.ledger != self.before.ledger

    @property
    def has_changes(self) -> bool:
        return self.is_replayed or self.amends_log or self.ledger.position != self.before.applied

    def apply_pending(self, through: int | None = None) -> None:
        """Apply the pending entries of the log to the ledger, or those up to `through`."""
        self._apply(self._log.last() if through is None else through)
        self._move_misplaced()

    def _apply(self, through: int) -> None:
        for each in self._amended(self.ledger.position, through):
            apply_entry.apply(self.ledger, each.id, each.entry)

    def _move_misplaced(self) -> None:
        """Apply a member's entries again if they have become private, or ceased to be."""
        if first := first_misplaced(self.ledger):
            position = self.ledger.position
            self._start_again(first, sharing_of_members(self.ledger))
            self._apply(position)
            self.ledger.position = position
        self.ledger.final_sharing = {}

    def record(self, entry: Entry, report: Report) -> None:
        """Append an entry and apply it. It stays in the log only if this write is committed.

        An entry that changes nothing stays too, since it would count if another were undone. It is
        dropped only if an earlier entry has the same content.
        """
        packed = stored(entry)
        id = self._log.append(packed, unless_failed=self.before.commits + 1)
        self.apply_pending(id - 1)
        apply_entry.apply_unsaved(self.ledger, entry, report)
        if not (self.ledger.unsaved or report.added) and self._log.holds(packed, before=id):
            self._log.withdraw(id)
        else:
            apply_entry.save(self.ledger, id, entry.heading)
            report.entry = id
            self._move_misplaced()

    def _cut_before(self, id: int, sharing: Mapping[str, Sharing]) -> Ledger:
        """Work on a new ledger that holds only the entries before this one.

        `sharing` is how much each member is expected to share once all entries are applied.
        """
        position = self._reusable = min(id - 1, self._reusable)
        number = self._folder.new_ledger()
        if position:
            with closing(Ledger.open(self._folder.ledger(self.before.ledger), position)) as old:
                old.copy(self._folder.ledger(number), position).close()
        ledger = self._work_on(number, position)
        ledger.final_sharing = sharing
        self._apply(id - 1)
        return ledger

    def _start_again(self, id: int, sharing: Mapping[str, Sharing]) -> None:
        """Cut the ledger before an entry, and remember which nodes may come to differ."""
        if not self._is_replayed:
            assert self._old
            self._is_replayed = self._old.has_changed_much(id - 1)
            self._cut |= set() if self._is_replayed else self._old.changed_after(id - 1)
        self._cut_before(id, sharing)

    def undo(self, id: int) -> None:
        """Delete an entry: cut a copy of the ledger before it, and apply the later ones again."""
        self._amend({id: None})
        self._start_again(id, sharing_of_members(self.ledger))
        self.ledger.position = id
        self.apply_pending()

    def replay(self, through: int) -> None:
        """Make a new ledger from the log."""
        self._is_replayed = True
        self._cut_before(1, last_choices(self._log, through))
        self.apply_pending(through)
        self.ledger.position = through

    def drop_models(self) -> None:
        """Leave the store as one that was never trained."""
        self.models = self.scratch() / "models"
        self.next = replace(self.next, learnt=0)

    def move_to(self, base: str) -> None:
        """Give the store a new base.

        The ledger's IRIs are portable, so only the graph is rebuilt.
        """
        self.next = replace(self.next, base=base)
        self._is_replayed = True
        if self.before.generation:
            self._cut_before(self.before.applied + 1, {})
        self.apply_pending()

    def rewrite(self, edit: Edit, leaver: str) -> Rewritten:
        """Change or delete entries for good, in order to forget the listener `leaver`."""
        cut = partial(self._cut_before, sharing=sharing_of_members(self.ledger))
        new = rewritten(self._log, self.ledger, edit, cut)
        self._is_replayed = True
        if new.changes:
            self._amend(
                {id: stored(kept) if kept else None for id, kept in new.changes.items()}, leaver
            )
        self.ledger.final_sharing = {}
        return new

    def _amend(self, changes: dict[int, Stored | None], leaver: str = "") -> None:
        self._log.amend(changes, self.before.commits + 1, leaver)
        self._amendments = changes

    @property
    def amends_log(self) -> bool:
        return bool(self._amendments)

    def entries(self, after: int) -> Iterator[Stored]:
        """Yield the applied entries after an id, as they will be once the write is committed."""
        return self._amended(after, self.ledger.position)

    def _amended(self, after: int, through: int) -> Iterator[Stored]:
        for each in self._log.between(after, through):
            if kept := self._amendments.get(each.id, each):
                yield kept._replace(id=each.id, uid=each.uid)

    @property
    def withdraws_sharing(self) -> bool:
        """Whether a member now shares less, so that the models must be trained again."""
        if self._old is None:
            return False
        were, are = sharing_of_members(self._old), sharing_of_members(self.ledger)
        return any(are[member].is_less_than(were[member]) for member in were.keys() & are.keys())

    def difference(self) -> Difference:
        """Return the triples by which the ledger now differs from the current graph."""
        ledger = self.ledger
        if self._difference is None or self._difference[0] != ledger.position:
            assert self._old
            keys = self._cut | ledger.changed_after(self._reusable)
            found = difference(self._old, ledger, keys)
            self._difference = ledger.position, found
        return self._difference[1]

    def difference_since(self, position: int) -> Difference:
        ledger = self.ledger
        return difference(ledger.at(position), ledger, ledger.changed_after(position))

    def _state(self, base: Pointer, changes: Difference) -> Pointer:
        """Return the pointer to commit, for a graph that is that of `base` with these changes."""
        is_revised = self.has_changes and not self.is_repair
        redescribed = few_together(base.redescribed, changes.redescribed)
        return replace(
            self.next,
            revision=self.next.revision + 1 if is_revised else self.next.revision,
            commits=self.before.commits + 1,
            applied=self.ledger.position,
            log=self._log.fingerprint(self.ledger.position, self.before.commits + 1),
            described=secrets.token_hex(8) if changes.alters_catalogue else base.described,
            descriptions=secrets.token_hex(8) if changes.alters_descriptions else base.descriptions,
            redescribed=None if redescribed is None else sorted(redescribed),
            vocabulary=vocabulary(),
            facts=0,
            format=FORMAT,
        )

    def snapshot(self, state: Pointer) -> Snapshot:
        """Open a finished generation, which is closed when this write ends."""
        folder = self._folder.generation(state.generation)
        return self._stack.enter_context(closing(Snapshot.open(folder, state)))

    def scratch(self) -> Path:
        """Return an empty folder that is deleted when this write ends."""
        return self._folder.generation(self._stack.enter_context(self._folder.new_generation()))

    def fresh_draft(self) -> Draft:
        """Return a draft with the ledger's facts and no results."""
        anything = Difference(alters_catalogue=True, alters_descriptions=True, redescribed=None)
        state = self._state(self.next, anything)
        draft = self._stack.enter_context(drafting(self._folder, state, self.models))
        draft.load(self.ledger)
        return draft

    def amended_draft(self) -> Draft:
        """Return a draft with the ledger's facts and the current generation's results."""
        self._folder.require_hard_links()
        changes = self.difference()
        state = self._state(self.next, changes)
        draft = self._stack.enter_context(drafting(self._folder, state, self.models))
        draft.copy(self._folder.generation(self.before.generation))
        draft.apply(changes)
        return draft

    def adopt(self, draft: Draft) -> Difference:
        """Bring up to date a draft that was made from an earlier state of this ledger."""
        changes = self.difference_since(draft.state.applied)
        own = draft.state
        draft.apply(changes)
        state = self._state(own, changes)
        draft.state = replace(state, generation=own.generation, learnt=own.learnt)
        return changes

    def commit(self, draft: Draft) -> None:
        """Make the ledger and the draft the store's current state, in one atomic step."""
        draft.finish()
        self.ledger.commit()
        state = record_ledger(self._folder, self.before, draft.state)
        draft.state = replace(state, manifest=self._manifest.write_next(draft.folder))
        self._folder.point_to(draft.state if self.is_repair else self._share(self, draft))
