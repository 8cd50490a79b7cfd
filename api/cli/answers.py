"""A query's answer on the terminal."""

import csv
import io
from typing import IO, Any

import pyoxigraph as ox

from api.cli.terminal import say, say_table
from api.views.safe_text import spreadsheet_text
from kg.errors import UserError
from kg.store.database import value_of
from kg.store.snapshot import Answer
from ontology.namespaces import PREFIXES

_RESULTS = {
    "csv": ox.QueryResultsFormat.CSV,
    "tsv": ox.QueryResultsFormat.TSV,
    "json": ox.QueryResultsFormat.JSON,
    "xml": ox.QueryResultsFormat.XML,
}
_GRAPHS = {
    "table": ox.RdfFormat.TURTLE,
    "turtle": ox.RdfFormat.TURTLE,
    "json": ox.RdfFormat.JSON_LD,
    "xml": ox.RdfFormat.RDF_XML,
}


def _plain(term: Any) -> str:
    return "" if term is None else getattr(term, "value", str(term))


def _cell(term: Any) -> str:
    return spreadsheet_text(_plain(term)) if isinstance(value_of(term), str) else _plain(term)


def print_answer(answer: Answer, format: str, out: IO[bytes]) -> None:
    if isinstance(answer, ox.QueryTriples):
        if format not in _GRAPHS:
            raise UserError("That query returns a graph. Use --format turtle, json or xml.")
        ox.serialize(answer, out, _GRAPHS[format], prefixes=PREFIXES)
    elif format == "turtle":
        raise UserError(
            "Turtle is for CONSTRUCT and DESCRIBE. Use --format table, csv, tsv, json or xml."
        )
    elif isinstance(answer, ox.QuerySolutions) and format in ("table", "csv"):
        header = [variable.value for variable in answer.variables]
        if format == "table":
            say_table(header, ([_plain(term) for term in row] for row in answer))
            return
        text = io.TextIOWrapper(out, "utf-8", newline="")
        csv.writer(text).writerow(header)
        csv.writer(text).writerows([_cell(term) for term in row] for row in answer)
        text.detach()
    elif format == "table":
        say(str(bool(answer)).lower())
    else:
        answer.serialize(out, _RESULTS[format])
    if format in ("json", "xml"):
        out.write(b"\n")
