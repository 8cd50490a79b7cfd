"""Which listeners are background, and reading the rest of a store that has some.

A scan of all counters would join millions of rows in memory, so listeners are asked for by turns.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

from kg.store.database import Row
from kg.store.facts import Facts
from kg.store.lookups import instances_of, values_of
from ontology.namespaces import IRI, LN, RDF
from queries.binder import bind

ROWS_AT_ONCE = 50_000
_READERS = 2


def background_listeners(facts: Facts) -> set[IRI]:
    return facts.once("background", lambda: instances_of(facts, LN.BackgroundListener))


def background_among(facts: Facts, listeners: Iterable[str]) -> set[IRI]:
    kinds = values_of(facts, RDF.type, listeners)
    return {listener for listener, kind in kinds if kind == LN.BackgroundListener}


def counters_by_listener(facts: Facts) -> dict[IRI, int]:
    def counted() -> dict[IRI, int]:
        rows = facts.select(bind("extract/counted-listeners"))
        return {listener: size for listener, size in rows if type(listener) is IRI}

    return facts.once((facts.view, "counters"), counted)


def _turns(listeners: Collection[IRI], sizes: Mapping[IRI, int]) -> Iterator[list[IRI]]:
    turn, rows = [], 0
    for listener in sorted(listeners):
        turn.append(listener)
        rows += sizes.get(listener, 1)
        if rows >= ROWS_AT_ONCE:
            yield turn
            turn, rows = [], 0
    if turn:
        yield turn


def rows_by_turns(facts: Facts, query: str, listeners: Collection[IRI]) -> Iterator[Iterable[Row]]:
    """The next turns are read while one is used."""
    with ThreadPoolExecutor(_READERS) as readers:
        asked = deque[Future[Iterator[Row]]]()
        for turn in _turns(listeners, counters_by_listener(facts)):
            asked.append(readers.submit(facts.select, bind(query, listener=turn)))
            if len(asked) > _READERS:
                yield asked.popleft().result()
        yield from (each.result() for each in asked)


def foreground_plays(facts: Facts) -> Iterator[Row]:
    listeners = counters_by_listener(facts).keys() - background_listeners(facts)
    for rows in rows_by_turns(facts, "extract/plays-of", listeners):
        yield from rows


def everyones_tracks(facts: Facts) -> Iterator[Row]:
    found = (listener for (listener,) in facts.select(bind("extract/track-listeners")))
    listeners = [listener for listener in found if type(listener) is IRI]
    for rows in rows_by_turns(facts, "extract/heard-of", listeners):
        yield from rows
