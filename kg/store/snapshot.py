"""A finished state of the store, which also answers queries that others wrote."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import pyoxigraph as ox

from kg.store import outside
from kg.store.database import Graph
from kg.store.facts import Facts
from kg.store.folder import Pointer
from ontology.namespaces import PREFIXES

Answer: TypeAlias = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples


class Snapshot(Facts):
    def __init__(self, folder: Path, pointer: Pointer) -> None:
        super().__init__(ox.Store.read_only(str(folder / "graph")), pointer, folder / "models")

    @cached_property
    def _named(self) -> list[ox.NamedNode | ox.BlankNode]:
        return list(map(ox.NamedNode, self.graph_names()))

    def answer(
        self, query: str, default_graphs: Sequence[str] = (), named_graphs: Sequence[str] = ()
    ) -> Answer:
        """Answer any query. Graphs given here override the query's own dataset."""
        outside.screen(query, self.base)
        default: list[Graph] | None = None
        named: list[ox.NamedNode | ox.BlankNode] | None = None
        try:
            if default_graphs or named_graphs:
                default = [ox.NamedNode(graph) for graph in dict.fromkeys(default_graphs)]
                named = [ox.NamedNode(graph) for graph in dict.fromkeys(named_graphs)]
            elif not outside.names_its_dataset(query, self.base):
                default, named = self._everything(), self._named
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
            raise outside.malformed(error, query, self.base) from None
