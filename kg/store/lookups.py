"""The small questions that every part of the product asks of the facts."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

from kg.store.database import Row
from kg.store.facts import Facts
from kg.tags import Genre, tag_key
from ontology.namespaces import IRI
from ontology.syntax import is_iri
from queries.binder import bind

State = TypeVar("State", bound=Facts)
Value = TypeVar("Value")
Key = TypeVarTuple("Key")


def remembered(question: Callable[[State], Value]) -> Callable[[State], Value]:
    """Ask once for each state of the store, and forget the answer with the state."""
    answers: WeakKeyDictionary[State, Value] = WeakKeyDictionary()

    def ask(state: State) -> Value:
        if state not in answers:
            answers[state] = question(state)
        return answers[state]

    return ask


def while_described(question: Callable[[Facts, *Key], Value]) -> Callable[[Facts, *Key], Value]:
    """Keep the last answer for as long as only plays and the names of music are added."""
    last: list[tuple[object, Value]] = []
    asking = threading.Lock()

    def ask(facts: Facts, *key: *Key) -> Value:
        with asking:
            if not last or last[0][0] != (facts.base, facts.described, key):
                last.clear()
                last.append(((facts.base, facts.described, key), question(facts, *key)))
            return last[0][1]

    return ask


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def rows_for(facts: Facts, query: str, **things: Iterable[str]) -> list[Row]:
    """The answer to a query about some things. About none it is empty, and nothing is asked."""
    given = {name: [IRI(each) for each in set(own) if is_iri(each)] for name, own in things.items()}
    return list(facts.select(bind(query, **given))) if all(given.values()) else []


def values_of(facts: Facts, property: IRI, subjects: Iterable[str] | None = None) -> list[Row]:
    """The (subject, value) pairs of a property."""
    limited = (
        None if subjects is None else [IRI(subject) for subject in set(subjects) if is_iri(subject)]
    )
    if limited == []:
        return []
    return list(facts.select(bind("extract/values", property=[property], subject=limited)))


def links_of(facts: Facts, property: IRI, subjects: Iterable[str] | None = None) -> list[Row]:
    """The pairs of a property whose value is a resource."""
    return [row for row in values_of(facts, property, subjects) if isinstance(row[1], IRI)]


def instances_of(facts: Facts, *classes: IRI) -> set[IRI]:
    return {thing for (thing,) in facts.select(bind("extract/instances", **{"class": classes}))}


def absent(facts: Facts, things: Iterable[str]) -> set[IRI]:
    """Those of these things that no fact mentions."""
    return {thing for (thing,) in rows_for(facts, "extract/absent", thing=things)}


def grouped(pairs: Iterable[Row]) -> defaultdict[Any, list[Any]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def subjects_of(facts: Facts, property: IRI, value: IRI) -> list[IRI]:
    rows = facts.select(bind("lookup/subjects", property=[property], value=[value]))
    return sorted(subject for (subject,) in rows)


def genres_by_key(facts: Facts) -> dict[str, Genre]:
    """The genres of the scheme, under the key of each of their spellings."""
    rows = sorted(facts.select(bind("lookup/genre-spellings")), reverse=True)
    return {tag_key(str(spelling)): Genre(iri, label) for iri, label, spelling in rows}
