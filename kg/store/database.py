"""One Oxigraph database: querying it under our dataset, and loading it in bounded memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kg.store.interface import Row
from ontology.namespaces import IRI, XSD

CHUNK = 100_000
"""Triples per bulk load. One chunk is loaded while the next is being written out."""
LOADERS = 2

_CONVERTERS = {XSD.integer: int, XSD.double: float, XSD.decimal: float, XSD.float: float}


def value_of(term: Any) -> Any:
    """An RDF term as a Python value. A literal of a type we don't compute with stays text."""
    if type(term) is ox.NamedNode:
        return IRI(term.value)
    if type(term) is not ox.Literal:
        return None if term is None else str(term)
    datatype = term.datatype.value
    if datatype == XSD.boolean:
        return term.value == "true"
    try:
        return _CONVERTERS.get(IRI(datatype), str)(term.value)
    except ValueError:
        return term.value


def select(database: ox.Store, query: str, graphs: Sequence[str]) -> Iterator[Row]:
    solutions = database.query(query, default_graph=[ox.NamedNode(graph) for graph in graphs])
    assert isinstance(solutions, ox.QuerySolutions)
    for solution in solutions:
        yield tuple(map(value_of, solution))


def quads_of(lines: Iterable[str], graph: str) -> list[ox.Quad]:
    """Lines of N-Quads as quads. Those with no graph go into `graph`."""
    return [
        ox.Quad(quad.subject, quad.predicate, quad.object, ox.NamedNode(graph))
        if quad.graph_name == ox.DefaultGraph()
        else quad
        for quad in ox.parse("".join(lines), ox.RdfFormat.N_QUADS)
    ]


def bulk_load(
    database: ox.Store, lines: Iterable[str], graph: str, copy_to: Path | None = None
) -> None:
    """Add lines of N-Quads that we wrote ourselves. Those with no graph go into `graph`."""
    source, target = iter(lines), ox.NamedNode(graph)

    def load(chunk: bytes) -> None:
        database.bulk_load(chunk, ox.RdfFormat.N_QUADS, to_graph=target, lenient=True)

    with ThreadPoolExecutor(LOADERS) as loaders, Path(copy_to or os.devnull).open("wb") as copy:
        loading: list[Future[None]] = []
        while chunk := "".join(islice(source, CHUNK)).encode():
            copy.write(chunk)
            if len(loading) == LOADERS:
                loading.pop(0).result()
            loading.append(loaders.submit(load, chunk))
        for pending in loading:
            pending.result()


def reload(database: ox.Store, copy: Path, graph: str) -> None:
    with copy.open(encoding="utf-8", newline="\n") as lines:
        bulk_load(database, lines, graph)
