"""The store on the local disk: readers see finished generations, and one writer makes the next."""

import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph as ox

from kg.errors import BusyError, UserError
from kg.store import database, outside
from kg.store.draft import EmbeddedDraft
from kg.store.folder import Pointer, StoreFolder
from kg.store.interface import Answer, Graphs, Row
from ontology.namespaces import IRI, PREFIXES


class EmbeddedSnapshot:
    def __init__(self, folder: Path, pointer: Pointer) -> None:
        self.base = pointer.base
        self.revision = pointer.revision
        self.generation = pointer.generation
        self.models = folder / "models"
        self._database = ox.Store.read_only(str(folder / "graph"))
        graphs = Graphs(self.base)
        self._union = [graphs.facts, graphs.ontology, graphs.results]

    def select(self, query: str, *, ontology: bool = False) -> Iterator[Row]:
        return database.select(self._database, query, self._union[: 1 + ontology])

    def about(self, subject: str, predicate: str | None = None) -> list[ox.Quad]:
        return database.matching(self._database, self._union[0], subject, predicate, None)

    def linking_to(self, thing: str) -> list[ox.Quad]:
        return database.matching(self._database, self._union[0], None, None, thing)

    def select_results(self, query: str) -> Iterator[Row]:
        return database.select(self._database, query, self._union[2:])

    def select_all(self, query: str) -> Iterator[Row]:
        return database.select(self._database, query, self._union)

    def answer(
        self, query: str, default_graphs: Sequence[str] = (), named_graphs: Sequence[str] = ()
    ) -> Answer:
        outside.screen(query, self.base)
        default: list[ox.NamedNode | ox.BlankNode | ox.DefaultGraph] | None = None
        named: list[ox.NamedNode | ox.BlankNode] | None = None
        try:
            if default_graphs or named_graphs:
                default = [ox.NamedNode(graph) for graph in dict.fromkeys(default_graphs)]
                named = [ox.NamedNode(graph) for graph in dict.fromkeys(named_graphs)]
            elif not outside.names_its_dataset(query, self.base):
                default = [ox.NamedNode(graph) for graph in self._union]
        except ValueError as error:
            raise outside.QueryError(f"A graph's name is not an IRI: {error}") from None
        try:
            return self._database.query(
                query,
                base_iri=self.base,
                prefixes=PREFIXES,
                default_graph=default,
                named_graphs=named,
            )
        except (SyntaxError, RuntimeError) as error:
            raise outside.malformed(error) from None

    def quads(self, graph: str) -> Iterator[ox.Quad]:
        return self._database.quads_for_pattern(None, None, None, ox.NamedNode(graph))

    def graph_names(self) -> list[IRI]:
        return sorted(IRI(graph.value) for graph in self._database.named_graphs())


class EmbeddedStore:
    def __init__(self, root: Path, notify: Callable[[str], None] = lambda message: None) -> None:
        self.location = str(root)
        self.folder = root
        self._folder = StoreFolder(root)
        self._notify = notify
        self._open: tuple[Pointer, EmbeddedSnapshot] | None = None

    def exists(self) -> bool:
        return self._folder.pointer() is not None

    def require(self) -> None:
        self._pointer()

    def _pointer(self) -> Pointer:
        pointer = self._folder.pointer()
        if pointer is None:
            raise UserError(
                f"There is no store at {self.location}. Make one with `linernotes import PATH` "
                "or `linernotes fetch hetrec`, or name yours with --store."
            )
        return pointer

    @contextmanager
    def read(self) -> Iterator[EmbeddedSnapshot]:
        while True:
            pointer = self._pointer()
            with self._folder.lease(pointer.generation) as held:
                if held:
                    yield self._snapshot(pointer)
                    return
            if self._folder.pointer() == pointer:
                self._rebuild_generation(pointer)

    def _snapshot(self, pointer: Pointer) -> EmbeddedSnapshot:
        """Opening a database takes longer than most queries, so the newest one stays open."""
        opened = self._open
        if opened is None or opened[0] != pointer:
            opened = pointer, EmbeddedSnapshot(self._folder.generation(pointer.generation), pointer)
            self._open = opened
        return opened[1]

    def purge(self, patience: float = 60) -> None:
        deadline = time.monotonic() + patience
        while True:
            with self._folder.lock("a clean-up", patience, self._notify):
                if self._folder.sweep():
                    return
            if time.monotonic() > deadline:
                raise BusyError(
                    "An older generation is still being read. A later write will delete it."
                )
            time.sleep(0.2)

    def _rebuild_generation(self, lost: Pointer) -> None:
        with self.write("a repair") as draft:
            if self._folder.pointer() == lost:
                self._notify("The results were deleted. Run `linernotes train` to make them again")
                draft.new_models()
                draft.publish(())

    def _draft(self) -> EmbeddedDraft:
        return EmbeddedDraft(self._folder)

    @contextmanager
    def write(self, purpose: str, patience: float = 3600) -> Iterator[EmbeddedDraft]:
        with self._folder.lock(purpose, patience, self._notify):
            self._open = None
            self._folder.sweep()
            draft = self._draft()
            try:
                draft.prepare()
                yield draft
            except BaseException as error:
                # Its frames would keep the staged databases open while they are deleted.
                traceback.clear_frames(error.__traceback__)
                raise
            finally:
                draft.close()
                self._folder.sweep()
