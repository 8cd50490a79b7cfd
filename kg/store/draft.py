"""A change to an embedded store, staged in copies made of hard links."""

import hashlib
import os
import shutil
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import pyoxigraph as ox

from kg.store import database
from kg.store.folder import Pointer, StoreFolder
from kg.store.interface import DEFAULT_BASE, Graphs, Row
from ontology import GENRES_FILE, ONTOLOGY_FILE
from queries.binder import bind

SMALL = 20_000
"""Up to this many triples go in by transaction; more are bulk-loaded."""


def _copy(source: ox.Store, target: Path) -> ox.Store:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.backup(target)
    return ox.Store(target)


@dataclass
class Changes:
    """Where a new generation may differ from the one before."""

    touched: list[Iterable[ox.Quad]] = field(default_factory=list)
    """Quads that may have come or gone."""
    replaced: set[str] = field(default_factory=set)
    """Graphs made anew."""
    everything: bool = False
    models: bool = False


Share = Callable[[Path, Pointer, Changes], str]
"""Given a finished generation's folder before it becomes current; returns the remote commit."""


class EmbeddedDraft:
    def __init__(self, folder: StoreFolder, share: Share | None = None) -> None:
        self._share, self._changes = share, Changes()
        self._folder = folder
        self._before = folder.pointer() or Pointer(DEFAULT_BASE, 0, 0, 0, "")
        self._number = folder.next_number(self._before.generation)
        self._target = folder.generation(self._number)
        self._vocabulary = hashlib.sha256(
            ONTOLOGY_FILE.read_bytes() + GENRES_FILE.read_bytes()
        ).hexdigest()[:16]
        self._facts = ox.Store()
        self._staged = self._loaded_in_bulk = False
        self._journal: list[Callable[[ox.Store], None]] = []
        """Each change to the facts, for `amend` to repeat on a copy of the current generation."""
        self.base = self._before.base
        self.models = folder.generation(self._before.generation) / "models"
        self.changed = False
        self._graphs = Graphs(self.base)

    @property
    def revision(self) -> int:
        return self._before.revision + self.changed

    def prepare(self) -> None:
        """Open the facts, and bring the ontology and the genre scheme in them up to date."""
        if self._before.facts:
            self._facts = ox.Store.read_only(str(self._folder.facts(self._before.facts)))
        if self._before.vocabulary != self._vocabulary:
            self._apply(self._load_vocabulary)
            self._changes.replaced.add(self._graphs.ontology)
            genres = ox.parse(path=GENRES_FILE, base_iri=self.base)
            self._changes.touched.append(
                [
                    ox.Quad(each.subject, each.predicate, each.object, self._facts_graph)
                    for each in genres
                ]
            )

    def _load_vocabulary(self, store: ox.Store) -> None:
        ontology = ox.NamedNode(self._graphs.ontology)
        store.clear_graph(ontology)
        store.load(path=ONTOLOGY_FILE, to_graph=ontology)
        store.load(path=GENRES_FILE, base_iri=self.base, to_graph=self._facts_graph)

    def _apply(self, change: Callable[[ox.Store], None]) -> None:
        change(self._writable())
        self._journal.append(change)

    @property
    def _facts_graph(self) -> ox.NamedNode:
        return ox.NamedNode(self._graphs.facts)

    def _writable(self) -> ox.Store:
        if not self._staged:
            staged = self._folder.facts(self._number)
            staged.parent.mkdir(exist_ok=True)
            self._facts = _copy(self._facts, staged) if self._before.facts else ox.Store(staged)
            self._staged = True
        return self._facts

    def select(self, query: str, *, ontology: bool = False) -> Iterator[Row]:
        return database.select(
            self._facts, query, [self._graphs.facts, self._graphs.ontology][: 1 + ontology]
        )

    def about(self, subject: str, predicate: str | None = None) -> list[ox.Quad]:
        return database.matching(self._facts, self._graphs.facts, subject, predicate, None)

    def linking_to(self, thing: str) -> list[ox.Quad]:
        return database.matching(self._facts, self._graphs.facts, None, None, thing)

    def add(self, lines: Iterable[str]) -> int:
        source = iter(lines)
        first = list(islice(source, SMALL + 1))
        if len(first) > SMALL:
            return self._add_in_bulk(chain(first, source))
        quads = dict.fromkeys(database.quads_of(first, self._graphs.facts))
        new = [quad for quad in quads if quad not in self._facts]
        if new:
            self._apply(lambda store: store.extend(new))
            self._changes.touched.append(new)
            self.changed = True
        return sum(quad.graph_name == self._facts_graph for quad in new)

    def _add_in_bulk(self, lines: Iterable[str]) -> int:
        before = self._sizes()
        spool = self._target / "spool" / str(len(self._journal))
        spool.parent.mkdir(parents=True, exist_ok=True)
        database.bulk_load(self._writable(), lines, self._graphs.facts, copy_to=spool)
        self._loaded_in_bulk = True
        self._changes.touched.append(database.reread(spool, self._graphs.facts))
        self._journal.append(lambda store: database.reload(store, spool, self._graphs.facts))
        after = self._sizes()
        self.changed |= after != before
        return after[0] - before[0]

    def _sizes(self) -> tuple[int, int]:
        """The number of facts, and of all quads. Counting keys is far quicker than a query."""
        total, graphs = len(self._facts), self._graphs
        if any(
            name.value not in (graphs.facts, graphs.ontology) for name in self._facts.named_graphs()
        ):
            return dict(self.select(bind("store/graph-sizes"))).get(graphs.facts, 0), total
        return total - len(database.matching(self._facts, graphs.ontology, None, None, None)), total

    def remove(self, quads: Iterable[ox.Quad]) -> int:
        ontology = ox.NamedNode(self._graphs.ontology)
        held = [
            found
            for triple in {quad.triple for quad in quads}
            for found in self._facts.quads_for_pattern(
                triple.subject, triple.predicate, triple.object, None
            )
            if found.graph_name != ontology
        ]
        if held:
            self._apply(lambda store: _remove(store, held))
            self._changes.touched.append(held)
            self.changed = True
        return sum(quad.graph_name == self._facts_graph for quad in held)

    def rewrite(self, base: str, without: Container[ox.Triple] = ()) -> None:
        old = self._facts
        if self._staged:
            # The new database needs the staged folder, and the old one is still to be read.
            (self._target / "spool").mkdir(parents=True, exist_ok=True)
            old.flush()
            old.backup(self._target / "spool" / "facts")
            old = ox.Store.read_only(str(self._target / "spool" / "facts"))
        kept = (quad for quad in old if quad.triple not in without)
        self._start_anew(base, database.rebased(kept, self.base, base))
        self.changed = True

    def restore(self, base: str, revision: int, lines: Iterable[str]) -> None:
        """Take these facts in place of all others."""
        self._start_anew(base, lines)
        self._load_vocabulary(self._facts)
        self._before, self.changed = replace(self._before, revision=revision), False

    def _start_anew(self, base: str, lines: Iterable[str]) -> None:
        self.close()
        staged = self._folder.facts(self._number)
        shutil.rmtree(staged, ignore_errors=True)
        staged.parent.mkdir(exist_ok=True)
        self._facts, self._staged, self._changes.everything = ox.Store(staged), True, True
        self.base, self._graphs = base, Graphs(base)
        self._loaded_in_bulk = database.bulk_load(self._facts, lines, self._graphs.facts)

    def new_models(self) -> Path:
        self.models, self._changes.models = self._target / "models", True
        shutil.rmtree(self.models, ignore_errors=True)
        self.models.mkdir(parents=True)
        return self.models

    def publish(self, results: Iterable[str]) -> None:
        self._finish_facts()
        self._changes.replaced.add(self._graphs.results)
        graph = _copy(self._facts, self._target / "graph")
        try:
            if database.bulk_load(graph, results, self._graphs.results):
                graph.optimize()
            graph.flush()
        finally:
            del graph
        self._commit()

    def amend(self, stale: Iterable[str], results: Iterable[str]) -> None:
        current = self._folder.generation(self._before.generation) / "graph"
        if not current.exists():
            self.publish(results)
            return
        previous = ox.Store.read_only(str(current))
        name = ox.NamedNode(self._graphs.results)
        outdated = {quad for root in stale for quad in _tree(previous, root, name)}
        fresh = set(database.quads_of(results, self._graphs.results))
        self._changes.touched.append(outdated ^ fresh)
        graph = _copy(previous, self._target / "graph")
        try:
            for change in self._journal:
                change(graph)
            _remove(graph, outdated - fresh)
            graph.extend(fresh - outdated)
            graph.flush()
        finally:
            del graph
        self._commit()

    def _finish_facts(self) -> None:
        """Bulk loads leave overlapping files. Merging them makes look-ups three times as fast."""
        if self._loaded_in_bulk:
            self._facts.optimize()
            self._loaded_in_bulk = False
        if self._staged:
            self._facts.flush()

    def _commit(self) -> None:
        self._finish_facts()
        self.close()
        for folder in self._folder.facts(self._number), self._target / "graph":
            (folder / "LOG").unlink(missing_ok=True)
        models = self._target / "models"
        if self.models != models and self.models.exists():
            shutil.copytree(self.models, models, copy_function=os.link)
        models.mkdir(exist_ok=True)
        (self._target / "lease").touch()
        facts = self._number if self._staged else self._before.facts
        pointer = Pointer(self.base, self.revision, facts, self._number, self._vocabulary)
        if self._share:
            pointer = replace(pointer, mirrors=self._share(self._target, pointer, self._changes))
        shutil.rmtree(self._target / "spool", ignore_errors=True)
        self._folder.point_to(pointer)

    def close(self) -> None:
        """Let go of the database, which pyoxigraph closes with its last reference."""
        self._facts = ox.Store()
        self._journal.clear()


def _remove(store: ox.Store, quads: Iterable[ox.Quad]) -> None:
    for quad in quads:
        store.remove(quad)


def _tree(store: ox.Store, root: str, graph: ox.NamedNode) -> Iterator[ox.Quad]:
    """The quads about a resource and about the linked ones whose IRIs continue its own."""
    for quad in store.quads_for_pattern(ox.NamedNode(root), None, None, graph):
        yield quad
        if isinstance(quad.object, ox.NamedNode) and quad.object.value.startswith(f"{root}/"):
            yield from _tree(store, quad.object.value, graph)
