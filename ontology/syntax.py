"""Python values as RDF terms, in the syntax that N-Triples and SPARQL share."""

import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from pyoxigraph import Literal, NamedNode

from ontology.namespaces import IRI, XSD


class Typed(NamedTuple):
    """A literal of a datatype that has no Python type of its own."""

    text: str
    datatype: IRI


Term: TypeAlias = IRI | str | bool | int | float | Decimal | datetime | Typed


@lru_cache(maxsize=50_000)
def is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def spell(term: Term) -> str:
    """The term as text that can only ever be read as that one term.

    Raises ValueError for an IRI that is not one.
    """
    match term:
        case IRI():
            return str(NamedNode(term))
        case str():
            return str(Literal(term))
        case bool():
            return f'"{str(term).lower()}"^^<{XSD.boolean}>'
        case int():
            return f'"{term}"^^<{XSD.integer}>'
        case float():
            return f'"{float(term)!r}"^^<{XSD.double}>'
        case Decimal() if term == term.to_integral_value():
            return spell(int(term))
        case Decimal():
            return f'"{term.normalize():f}"^^<{XSD.decimal}>'
        case datetime():
            return f'"{term.isoformat().replace("+00:00", "Z")}"^^<{XSD.dateTime}>'
        case Typed(text, datatype):
            return f"{Literal(text)}^^<{datatype}>"


def triple(subject: str, predicate: IRI, value: Term) -> str:
    """One line of N-Triples. The subject is an IRI that was minted or read from the store."""
    spelled = f"<{value}>" if type(value) is IRI else spell(value)
    return f"<{subject}> <{predicate}> {spelled} .\n"


_TOKEN = re.compile(
    r"<<|>>|[][(){}]|<[^<>\"{}|^`\\\s]*>|#[^\r\n]*|\\."
    r"|\"{3}(?:[^\\]|\\.)*?\"{3}|'{3}(?:[^\\]|\\.)*?'{3}"
    r"|\"(?:[^\"\\\n]|\\.)*+\"|'(?:[^'\\\n]|\\.)*+'"
)


def nests_deeper(text: str, opening: Sequence[str], closing: Sequence[str], limit: int) -> bool:
    """Whether brackets in Turtle or SPARQL, outside strings and comments, nest past a limit."""
    if sum(map(text.count, opening)) <= limit:
        return False
    depth = 0
    for token in _TOKEN.finditer(text):
        depth = max(0, depth + (token[0] in opening) - (token[0] in closing))
        if depth > limit:
            return True
    return False
