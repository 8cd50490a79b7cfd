"""Reads a query that someone else wrote, before any store is asked to answer it."""

import re

import pyoxigraph as ox

from kg.errors import UserError
from ontology.namespaces import PREFIXES
from ontology.syntax import nests_deeper

MAX_NESTING = 64


class QueryError(UserError):
    """A query that is malformed or not allowed."""


def _parse_error(query: str, prefixes: dict[str, str], base: str) -> str | None:
    try:
        ox.Store().query(query, prefixes=prefixes, base_iri=base)
    except SyntaxError as error:
        return " ".join(str(error).split())[:300]
    except RuntimeError as error:
        return str(error)
    return None


def _error_without(keyword: str, query: str, base: str) -> str | None:
    """The parser's complaint once every occurrence of a word is spoilt.

    Only the parser can tell a keyword from the same word in a name, a string or a comment, and
    only a keyword breaks the query when it is misspelt.
    """
    word = re.compile(keyword, re.IGNORECASE)
    if not word.search(query):
        return None
    return _parse_error(word.sub(lambda found: f"{found[0][:-1]}Q", query), PREFIXES, base)


def screen(query: str, base: str) -> None:
    """Refuse a nest that would crash the parser, and SERVICE, which cannot be turned off."""
    if nests_deeper(query, ("{", "(", "[", "<<"), ("}", ")", "]", ">>"), MAX_NESTING):
        raise QueryError(f"The query nests more than {MAX_NESTING} deep. Flatten it.")
    if error := _error_without("service", query, base):
        raise QueryError(
            "The query uses SERVICE, which is not allowed here, or else it is malformed "
            f"({error.partition(': ')[0]})."
        )


def names_its_dataset(query: str, base: str) -> bool:
    """Whether the query has FROM or FROM NAMED. Call `screen` first."""
    return _error_without("from", query, base) is not None


def malformed(error: Exception) -> QueryError:
    detail = " ".join(str(error).split())[:300]
    return QueryError(f"That is not a SPARQL query (updates are not allowed): {detail}")
