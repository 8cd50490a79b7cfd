"""The small questions that every part of the product asks of the facts."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from kg.store.database import Row
from kg.store.facts import Facts
from kg.tags import Genre, tag_key
from ontology.namespaces import IRI
from ontology.syntax import is_iri
from queries.binder import bind

State = TypeVar("State", bound=Facts)
Value = TypeVar("Value")


def remembered(question: Callable[[State], Value]) -> Callable[[State], Value]:
    """Ask once for each state of the store, and forget the answer with the state."""
    answers: WeakKeyDictionary[State, Value] = WeakKeyDictionary()

    def ask(state: State) -> Value:
        if state not in answers:
            answers[state] = question(state)
        return answers[state]

    return ask


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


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
