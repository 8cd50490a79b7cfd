"""Validates a store against the SHACL shapes, with one scan for each property.

This covers the part of SHACL that the shapes use, and fails on any other. A general processor
asks about each node in turn, from a copy of the store in memory; the tests compare this with one.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pyoxigraph as ox

from kg.checks.columns import Columns
from kg.store.database import Row, value_of
from kg.store.lookups import grouped, is_number
from ontology import SHAPES_FILE
from ontology.namespaces import IRI, shorten

_SH = "http://www.w3.org/ns/shacl#"
Shape = dict[str, list[Any]]


class Finding(NamedTuple):
    problem: str
    nodes: list[IRI]
    is_error: bool = True


def _read_shapes() -> dict[str, Shape]:
    pairs = grouped(
        (value_of(quad.subject), (quad.predicate.value.removeprefix(_SH), value_of(quad.object)))
        for quad in ox.parse(path=SHAPES_FILE)
    )
    return {node: dict(grouped(statements)) for node, statements in pairs.items()}


def _focus(shape: Shape, columns: Columns) -> set[IRI]:
    nodes: set[IRI] = set()
    for kind in shape.get("targetClass", ()):
        nodes |= columns.instances(kind)
    for target, side in ("targetSubjectsOf", 0), ("targetObjectsOf", 1):
        for property in shape.get(target, ()):
            nodes.update(row[side] for row in columns.uses(property))
    return nodes


def _value_test(name: str, wanted: Any, columns: Columns) -> tuple[str, Callable[[Row], bool]]:
    """What a constraint asks of each value, in words and as a test of a (node, value, datatype)."""
    match name:
        case "class":
            members = columns.instances(wanted)
            return f"a {shorten(wanted)}", lambda row: not row[2] and row[1] in members
        case "datatype":
            numeric = not wanted.endswith(("string", "dateTime"))
            return (
                f"an {shorten(wanted)}",
                lambda row: row[2] == wanted and (not numeric or is_number(row[1])),
            )
        case "nodeKind" if wanted == f"{_SH}IRI":
            return "an IRI", lambda row: not row[2]
        case "nodeKind" if wanted == f"{_SH}Literal":
            return "a literal", lambda row: bool(row[2])
        case "minInclusive":
            return f"{wanted} or more", lambda row: is_number(row[1]) and row[1] >= wanted
        case "maxInclusive":
            return f"{wanted} or less", lambda row: is_number(row[1]) and row[1] <= wanted
    raise NotImplementedError(f"sh:{name} {wanted}")


def _check_property(
    rule: Shape, shapes: dict[str, Shape], focus: set[IRI], columns: Columns
) -> Iterator[tuple[str, set[IRI]]]:
    (path,) = rule["path"]
    if path in shapes:
        (inverse,) = shapes[path]["inversePath"]
        name = f"incoming {shorten(inverse)}"
        rows: list[Row] = [(value, subject, None) for subject, value, _ in columns.uses(inverse)]
    else:
        name, rows = shorten(path), columns.uses(path)
    rows = [row for row in rows if row[0] in focus]
    counts = Counter(row[0] for row in rows)
    for constraint, (wanted,) in rule.items():
        if constraint == "minCount":
            yield f"has no {name}", {node for node in focus if counts[node] < wanted}
        elif constraint == "maxCount":
            yield (
                f"has more than {wanted} {name}",
                {node for node in counts if counts[node] > wanted},
            )
        elif constraint not in ("path", "severity"):
            words, passes = _value_test(constraint, wanted, columns)
            yield f"has a {name} that is not {words}", {row[0] for row in rows if not passes(row)}


def validate(columns: Columns, progress: Callable[[str], None]) -> Iterator[Finding]:
    shapes = _read_shapes()
    for iri, shape in shapes.items():
        if not isinstance(iri, IRI) or not (focus := _focus(shape, columns)):
            continue
        progress(f"Checking shapes: {iri.rpartition('#')[2]}")
        for rule in (shapes[node] for node in shape.get("property", ())):
            for problem, nodes in _check_property(rule, shapes, focus, columns):
                if nodes:
                    yield Finding(problem, sorted(nodes, key=str), "severity" not in rule)
        for rule in (shapes[node] for node in shape.get("sparql", ())):
            if nodes := focus & {row[0] for row in columns.snapshot.select_all(rule["select"][0])}:
                yield Finding(rule["message"][0], sorted(nodes))
