"""One unchanging state of the graph, as our own queries see it.

A query takes time for each graph in its default graph, and every member has three. So the
database also holds them merged, in two graphs that no query from outside can list: members' facts
in its unnamed graph, and their lists with the ontology and the log in `MERGED`.
"""

from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

import pyoxigraph as ox

from kg.graphs import Graphs, role_of
from kg.store import database
from kg.store.database import Graph, Row, copies
from kg.store.folder import Pointer
from ontology.namespaces import IRI

MERGED = ox.NamedNode("urn:linernotes:merged")
_FEW = 3


class Facts:
    def __init__(self, graph: ox.Store, state: Pointer, models: Path) -> None:
        self._database = graph
        self.state = state
        self.base = state.base
        """What every data IRI starts with."""
        self.models = models
        """The folder of the last run's models. It is empty before the first run."""
        self.graphs = Graphs(state.base)

    @property
    def revision(self) -> int:
        return self.state.revision

    @property
    def described(self) -> str:
        """The same for as long as only plays, ratings, dismissals and names are added."""
        return self.state.described

    @cached_property
    def _of_members(self) -> list[Graph]:
        unnamed = ox.DefaultGraph()
        return [unnamed] if any(self._database.quads_for_pattern(None, None, None, unnamed)) else []

    def is_member(self, listener: str) -> bool:
        return self._database.contains_named_graph(ox.NamedNode(self.graphs.facts_of(listener)))

    def member(self, listener: str) -> str | None:
        return listener if self._of_members and self.is_member(listener) else None

    def _facts(self) -> list[Graph]:
        return [ox.NamedNode(self.graphs.facts), *self._of_members]

    def _results(self) -> list[Graph]:
        results = ox.NamedNode(self.graphs.results)
        return [results, MERGED] if self._of_members else [results]

    def _everything(self) -> list[Graph]:
        return [*self._facts(), ox.NamedNode(self.graphs.results), MERGED]

    def select(self, query: str, *, ontology: bool = False) -> Iterator[Row]:
        """Answer one of our queries from the facts, perhaps with the ontology; never results."""
        extra = [ox.NamedNode(self.graphs.ontology)] if ontology else []
        return database.select(self._database, query, [*self._facts(), *extra])

    def select_own(self, query: str, listeners: Collection[str]) -> Iterator[Row]:
        """Quicker, for a query that needs nothing but what these listeners did."""
        homes = {self.graphs.facts_of(self.member(each)) for each in listeners}
        if len(homes) > _FEW:
            return self.select(query)
        return database.select(self._database, query, list(map(ox.NamedNode, homes)))

    def select_results(self, query: str) -> Iterator[Row]:
        return database.select(self._database, query, self._results())

    def select_all(self, query: str) -> Iterator[Row]:
        """From the facts, the results, the ontology and the log."""
        return database.select(self._database, query, self._everything())

    def _matching(self, *pattern: str | None) -> Iterator[ox.Quad]:
        s, p, o = (ox.NamedNode(each) if each else None for each in pattern)
        for graph in self._facts():
            yield from self._database.quads_for_pattern(s, p, o, graph)

    def about(self, subject: str, predicate: str | None = None) -> list[ox.Quad]:
        """The facts with this subject."""
        return list(self._matching(subject, predicate, None))

    def linking_to(self, thing: str) -> list[ox.Quad]:
        """The facts with this value."""
        return list(self._matching(None, None, thing))

    def has_property(self, property: str) -> bool:
        return any(self._matching(None, property, None))

    def all_facts(self) -> Iterator[ox.Quad]:
        """The shared ones and every member's, each once."""
        return self._matching(None, None, None)

    def quads(self, graph: str) -> Iterator[ox.Quad]:
        """Everything in one named graph."""
        return self._database.quads_for_pattern(None, None, None, ox.NamedNode(graph))

    def graphs_of(self, triple: ox.Triple) -> list[str]:
        """The named graphs that hold it."""
        graphs = (quad.graph_name for quad in copies(self._database, triple))
        return [each.value for each in graphs if isinstance(each, ox.NamedNode) and each != MERGED]

    def imported_graphs(self) -> list[IRI]:
        return [name for name in self.graph_names() if role_of(name) is None]

    def inferred(self) -> set[ox.Triple]:
        """Those of the facts that nobody stated."""
        names = (name for name in self.graph_names() if role_of(name) == "inferred")
        return {quad.triple for name in names for quad in self.quads(name)}

    def unfiled(self) -> list[ox.Triple]:
        """The stated facts that are in no imported graph."""
        apart = self.inferred()
        apart.update(quad.triple for name in self.imported_graphs() for quad in self.quads(name))
        return [quad.triple for quad in self.all_facts() if quad.triple not in apart]

    def holds(self, quad: ox.Quad) -> bool:
        return quad in self._database

    def graph_names(self) -> list[IRI]:
        return sorted(IRI(name.value) for name in self._database.named_graphs() if name != MERGED)
