"""Millions of play counts as one entry, with only a batch of them in memory at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from kg.formats.records import Plays
from kg.identity import HERE, listener_iri
from kg.log.encoding import decode, encode
from kg.log.entry import Batch, Part, Said

BATCH = 200_000
"""Play counts. A listener's are never split, since rows of one artist add up."""


def batch_of(plays: Sequence[Said]) -> Batch:
    return Batch(encode([Part(plays)]), len(plays))


def opened(part: Part) -> Part:
    """With the records of its batch, if it has one."""
    return replace(part, records=decode(part.batch.content)[0].records) if part.batch else part


def in_batches(listeners: Iterable[list[Plays]], like: Part) -> Iterator[Part]:
    """Given each listener's counts. Fewer than a batch in all stay plain records."""
    waiting, is_large = list[Plays](), False
    for own in listeners:
        waiting += own
        if len(waiting) >= BATCH:
            yield replace(like, records=(), batch=batch_of(waiting))
            waiting, is_large = [], True
    if waiting and is_large:
        yield replace(like, records=(), batch=batch_of(waiting))
    elif waiting:
        yield replace(like, records=waiting)


def split(part: Part) -> list[Part]:
    """A data set's part, with its play counts in batches if they are many."""
    if part.member or len(part.of(Plays)) <= BATCH:
        return [part]
    iri, listeners = cache(partial(listener_iri, HERE)), defaultdict(list)
    for plays in part.of(Plays):
        listeners[iri(plays.listener)].append(plays)
    rest = replace(part, records=[each for each in part.records if type(each) is not Plays])
    return [rest, *in_batches(listeners.values(), rest)]
