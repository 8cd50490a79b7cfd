"""How many triples and things each graph holds, kept with a generation so that nobody scans."""

import json
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Self

import pyoxigraph as ox

from kg.graphs import UNNAMED, holds_facts
from kg.store import mirrors
from kg.store.database import graph_called, name_of, select
from queries.binder import bind

TRIPLES = "triples"
_FILE = "counts.json"


def _queries() -> list[str]:
    return [bind("store/size"), bind("store/contents")]


def _is_counted(graph: str) -> bool:
    """Of the mirrors, only those of facts are asked about."""
    return not graph.startswith(mirrors.HIDDEN) or graph_called(graph) in mirrors.FACTS.values()


def _scan(database: ox.Store, graph: str) -> Counter[str]:
    (size, contents), counts = _queries(), Counter[str]()
    if not graph.startswith(mirrors.HIDDEN):
        ((counts[TRIPLES],),) = select(database, size, [graph_called(graph)], [])
    if holds_facts(graph) or graph.startswith(mirrors.HIDDEN):
        counts.update(dict(select(database, contents, [graph_called(graph)], [])))
    return counts


class Tally:
    """A graph that it does not know is scanned when it is asked about."""

    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = {}

    @classmethod
    def read(cls, generation: Path) -> Self:
        tally = cls()
        if (generation / _FILE).exists():
            kept = json.loads((generation / _FILE).read_bytes())
            if kept["queries"] == _queries():
                tally._counts = {graph: Counter(own) for graph, own in kept["graphs"].items()}
        return tally

    def write(self, generation: Path) -> None:
        kept = {"queries": _queries(), "graphs": self._counts}
        (generation / _FILE).write_text(json.dumps(kept), encoding="utf-8")

    def of(self, database: ox.Store, graph: str) -> Counter[str]:
        if graph not in self._counts:
            self._counts[graph] = _scan(database, graph)
        return self._counts[graph]

    def complete(self, database: ox.Store) -> None:
        """Know every graph that there is, and no other."""
        names = filter(_is_counted, (graph.value for graph in database.named_graphs()))
        self._counts = {name: self.of(database, name) for name in (*names, UNNAMED)}

    def set_sizes(self, sizes: dict[str, int]) -> None:
        """Of graphs that hold no facts."""
        self._counts |= {graph: Counter({TRIPLES: size}) for graph, size in sizes.items()}

    def change(self, added: Collection[ox.Quad] = (), removed: Collection[ox.Quad] = ()) -> None:
        """The added quads were not in the database before, and the removed ones were."""
        for quads, apply in (added, Counter.update), (removed, Counter.subtract):
            apart = ox.Store()
            apart.extend(quads)
            for graph in self._counts.keys() & {name_of(quad.graph_name) for quad in quads}:
                apply(self._counts[graph], _scan(apart, graph))
