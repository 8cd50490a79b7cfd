"""The one interface through which the product reads and writes a store."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from pyoxigraph import Quad, QueryBoolean, QuerySolutions, QueryTriples, Triple

from ontology.namespaces import IRI

FORMAT = 1
"""The version of the way a store is laid out. A store records it."""

DEFAULT_BASE = "http://localhost:8337/id/"

Row: TypeAlias = Any
"""A solution as a tuple of Python values: IRI, str, int, float, bool, or None where unbound."""

Answer: TypeAlias = QuerySolutions | QueryBoolean | QueryTriples


@dataclass(frozen=True)
class Graphs:
    """The three graphs whose union is the default graph. They share no triple.

    `facts` holds every fact exactly once. A fact that was imported in a named graph is in that
    graph as well, so the default graph never repeats a triple that two graphs hold.
    """

    base: str

    @property
    def facts(self) -> IRI:
        return IRI(f"{self.base}graph/facts")

    @property
    def ontology(self) -> IRI:
        return IRI(f"{self.base}graph/ontology")

    @property
    def results(self) -> IRI:
        return IRI(f"{self.base}graph/results")


class Facts(Protocol):
    """One unchanging state of the facts, and the models that go with it."""

    @property
    def base(self) -> str:
        """What every data IRI starts with."""

    @property
    def revision(self) -> int:
        """How many changes the facts have seen."""

    @property
    def models(self) -> Path:
        """The folder of the last run's models. It is empty before the first run."""

    def select(self, query: str, *, ontology: bool = False) -> Iterator[Row]:
        """Answer one of our queries from the facts, perhaps with the ontology; never results."""

    def about(self, subject: str, predicate: str | None = None) -> list[Quad]:
        """The facts with this subject."""

    def linking_to(self, thing: str) -> list[Quad]:
        """The facts with this value."""


class Snapshot(Facts, Protocol):
    """A finished state of the store, results included."""

    @property
    def generation(self) -> int:
        """A number that changes whenever anything in the store does."""

    def select_results(self, query: str) -> Iterator[Row]:
        """Answer one of our own queries from the results alone."""

    def select_all(self, query: str) -> Iterator[Row]:
        """Answer one of our own queries from the facts, the ontology and the results."""

    def answer(
        self, query: str, default_graphs: Sequence[str] = (), named_graphs: Sequence[str] = ()
    ) -> Answer:
        """Answer any query. Graphs given here override the query's own dataset."""

    def quads(self, graph: str) -> Iterator[Quad]:
        """Everything in one named graph."""

    def graph_names(self) -> list[IRI]: ...


class Draft(Facts, Protocol):
    """A change under way. Nobody else sees any of it until `publish` or `amend` returns."""

    @property
    def changed(self) -> bool:
        """Whether the facts differ from the published ones."""

    def add(self, lines: Iterable[str]) -> int:
        """Add facts given as lines of N-Triples or N-Quads; return how many triples were new."""

    def remove(self, quads: Iterable[Quad]) -> int:
        """Remove these triples from every graph of facts; return how many there were."""

    def rewrite(self, base: str, without: Container[Triple] = ()) -> None:
        """Copy the facts into a new database, under this base and with no trace of some triples.

        The draft must then be published, not amended.
        """

    def new_models(self) -> Path:
        """An empty folder that takes the place of `models`."""

    def publish(self, results: Iterable[str]) -> None:
        """Make the draft current, with these lines of N-Triples as all of its results."""

    def amend(self, stale: Iterable[str], results: Iterable[str]) -> None:
        """Make the draft current, keeping the results but for the `stale` lists.

        A list goes with everything whose IRI continues its own: slots, reasons, predictions.
        """


class Store(Protocol):
    @property
    def location(self) -> str: ...

    @property
    def folder(self) -> Path:
        """Where to keep what belongs with the store but not in the graph."""

    def exists(self) -> bool: ...

    def require(self) -> None:
        """Raise UserError if there is no store, and take in what other tools have written."""

    def purge(self, patience: float = ...) -> None:
        """Wait until the readers of older generations have left, and delete those."""

    def read(self) -> AbstractContextManager[Snapshot]:
        """The current state. It stays readable, whatever is written meanwhile."""

    def write(self, purpose: str, patience: float = ...) -> AbstractContextManager[Draft]:
        """The only draft, after waiting up to `patience` seconds for another writer to finish.

        A store that does not exist yet is created when the draft is published.
        """
