"""One Oxigraph database: querying it under our dataset, and loading it in bounded memory."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kg.store.interface import Row
from ontology.namespaces import IRI, XSD

CHUNK = 150_000
"""Triples per bulk load. One chunk is loaded while the next is being written out."""
LOADERS = 2

_PLAIN_LITERAL = re.compile(r'"([^"\\]*)"(?:\^\^<(.*)>|@[\w-]+)?')
_CONVERTERS: dict[str, Callable[[str], Any]] = {
    XSD.integer: int,
    XSD.double: float,
    XSD.decimal: float,
    XSD.float: float,
}


def value_of(term: Any) -> Any:
    """An RDF term as a Python value. A literal of a type we don't compute with stays text."""
    if type(term) is ox.NamedNode:
        return IRI(term.value)
    if type(term) is not ox.Literal:
        return None if term is None else str(term)
    return _literal(term.value, term.datatype.value)


def _literal(text: str, datatype: str) -> Any:
    if datatype == XSD.boolean:
        return text == "true"
    try:
        return _CONVERTERS.get(datatype, str)(text)
    except ValueError:
        return text


class _Cells(dict[bytes, Any]):
    """The value of each cell of a TSV result, worked out once however often it recurs."""

    def __missing__(self, cell: bytes) -> Any:
        text = cell.decode()
        value: Any
        if not text or (text[0] == "<" and text[1] != "<"):
            value = IRI(text[1:-1]) if text else None
        elif literal := _PLAIN_LITERAL.fullmatch(text):
            value = _literal(literal[1], literal[2] or "")
        elif text.isdecimal():
            value = int(text)
        else:
            solutions = ox.parse_query_results(f"?cell\n{text}\n", ox.QueryResultsFormat.TSV)
            assert isinstance(solutions, ox.QuerySolutions)
            value = value_of(next(solutions)[0])
        self[cell] = value
        return value


def select(database: ox.Store, query: str, graphs: Sequence[str]) -> Iterator[Row]:
    """Through TSV, which takes a third less time than term objects, and lets other threads run."""
    solutions = database.query(query, default_graph=[ox.NamedNode(graph) for graph in graphs])
    assert isinstance(solutions, ox.QuerySolutions)
    lines = io.BytesIO(solutions.serialize(format=ox.QueryResultsFormat.TSV) or b"")
    del solutions
    lines.readline()
    value = _Cells().__getitem__
    return (tuple(map(value, line[:-1].split(b"\t"))) for line in lines)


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
) -> bool:
    """Add lines of N-Quads that we wrote, into `graph` if they name none. Say if there were any."""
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
    return bool(loading)


def reload(database: ox.Store, copy: Path, graph: str) -> None:
    with copy.open(encoding="utf-8", newline="\n") as lines:
        bulk_load(database, lines, graph)


def reread(copy: Path, graph: str) -> Iterator[ox.Quad]:
    with copy.open(encoding="utf-8", newline="\n") as lines:
        while quads := quads_of(islice(lines, CHUNK), graph):
            yield from quads


def rebased(quads: Iterable[ox.Quad], old: str, new: str) -> Iterator[str]:
    """Lines of N-Quads in which every IRI under one base lies under another."""

    def spell(term: Any) -> str:
        moves = type(term) is ox.NamedNode and term.value.startswith(old)
        return f"<{new}{term.value.removeprefix(old)}>" if moves else str(term)

    return (f"{' '.join(map(spell, quad))} .\n" for quad in quads)


def matching(
    database: ox.Store, graph: str, subject: str | None, predicate: str | None, value: str | None
) -> list[ox.Quad]:
    s, p, o = (ox.NamedNode(each) if each else None for each in (subject, predicate, value))
    return list(database.quads_for_pattern(s, p, o, ox.NamedNode(graph)))
