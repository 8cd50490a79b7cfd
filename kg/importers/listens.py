"""Single listens, each counted once however many exports hold it, and their counters.

A listen's IRI is made of a digest of its listener and song, its clock, its time and its number
among identical rows. So the IRIs of the stored listens are all that a new one is compared with.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from kg.identity import digest, local, name_key
from kg.importers.counters import ListenCounters
from kg.importers.records import Clock, Listen
from kg.importers.report import Report
from kg.importers.things import Things
from kg.store.interface import Draft
from kg.store.lookups import grouped
from ontology.namespaces import IRI, LN, XSD
from queries.binder import bind

LONGEST_PAUSE = 120
"""Seconds by which a pause may put a start that is worked out from the end after the true one."""
_DRIFT = 15
_IRI_END = re.compile(r"/listen/(\w+)-([a-z])(\d+)-(\d+)$")
_GUESTS = re.compile(r" \(?(?:feat|ft|featuring)\b.*")


class _Play(NamedTuple):
    time: int
    """In seconds since 1970; 0 if undated."""
    clock: str
    number: int


def _loose(name: str) -> str:
    """Sources differ on guests, and one deletes commas and quotes."""
    return re.sub("[,\"']", "", _GUESTS.sub("", name_key(name)))


def _may_be_one(one: _Play, other: _Play) -> bool:
    """Whether two records of a song by different clocks can be the same play."""
    one, other = sorted((one, other), key=lambda play: play.clock in Clock.FROM_END)
    later = other.time - one.time
    low, high = -59 * (other.clock in Clock.BY_MINUTE), 59 * (one.clock in Clock.BY_MINUTE)
    if (one.clock in Clock.FROM_END) != (other.clock in Clock.FROM_END):
        low, high = low - _DRIFT, high + LONGEST_PAUSE
    return one.clock != other.clock and low <= later <= high


def _unseen(plays: Iterable[_Play], known: set[_Play]) -> set[_Play]:
    """Each known play stands for at most one of these, nearest first, so real repeats stay."""
    offered = set(plays)
    new, clocks = offered - known, {play.clock for play in offered}
    others = sorted(play for play in known - offered if play.time and {play.clock} != clocks)
    pairs, reach = [], LONGEST_PAUSE + 60
    for play in new if others else ():
        first, last = (bisect_left(others, (play.time + side,)) for side in (-reach, reach))
        pairs += [
            (abs(play.time - old.time), play, old)
            for old in others[first:last]
            if _may_be_one(play, old)
        ]
    taken: set[_Play] = set()
    for _, play, old in sorted(pairs):
        if play in new and old not in taken:
            new.remove(play)
            taken.add(old)
    return new


def _stored(
    draft: Draft, listener: IRI, names: set[str], artists: set[IRI]
) -> defaultdict[str, set[_Play]]:
    rows = draft.select(bind("lookup/counters-of", listener=[listener]))
    counters = {
        counter for counter, artist, name in rows if artist in artists or _loose(str(name)) in names
    }
    known = defaultdict(set)
    for (iri,) in (
        draft.select(bind("lookup/subjects", property=[LN.countedIn], value=counters))
        if counters
        else ()
    ):
        if parts := _IRI_END.search(iri):
            known[parts[1]].add(_Play(int(parts[3]), parts[2], int(parts[4])))
    return known


def listen_lines(
    draft: Draft,
    things: Things,
    counters: ListenCounters,
    listens: Sequence[Listen],
    report: Report,
) -> Iterator[str]:
    loose, by_listener = (
        cache(_loose),
        grouped((things.listener(each.listener), each) for each in listens),
    )
    for listener, own in by_listener.items():
        names = {loose(name) for each in own for name in (each.credit, each.track.artists[0].name)}
        artists = {things.artist(each.track.artists[0]) for each in own}
        known, scope = _stored(draft, listener, names, artists), local(listener, draft.base)
        song_of = cache(
            lambda artist, title, scope=scope: digest(scope, loose(artist), loose(title))
        )
        added = 0
        for in_file in grouped((each.file, each) for each in own).values():
            songs: defaultdict[str, dict[_Play, Listen]] = defaultdict(dict)
            repeats: Counter[tuple[str, int]] = Counter()
            for listen in in_file:
                artist, title = listen.track.artists[0], listen.track.ref
                song = song_of(
                    listen.credit or artist.name or artist.id or artist.mbid,
                    title.name or title.id or title.mbid,
                )
                time = int(listen.time.timestamp()) if listen.time else 0
                clock = listen.clock if time else Clock.START_MINUTE
                # Two identical rows can be two plays only where the clock is too coarse to tell.
                repeats[song, time] += clock in Clock.BY_MINUTE
                songs[song][_Play(time, clock, repeats[song, time])] = listen
            for song, plays in songs.items():
                new = _unseen(plays, known[song])
                known[song] |= new
                added += len(new)
                for play in new:
                    iri = f"{draft.base}listen/{song}-{play.clock}{play.time}-{play.number}"
                    yield from _lines(iri, listener, plays[play], things, counters)
        report.kept["listens"] += len(own)
        if undated := sum(each.time is None for each in own):
            report.note(f"{undated:,} of the listens have no date. They count, but not as recent.")
        report.repeated += len(own) - added


def _lines(
    iri: str, listener: IRI, listen: Listen, things: Things, counters: ListenCounters
) -> Iterator[str]:
    artist = listen.track.artists[0]
    counter = counters.count(listener, things.artist(artist), listen.time)
    yield f"<{iri}> <{LN.countedIn}> <{counter}> .\n"
    yield f"<{iri}> <{LN.heard}> <{things.describe(listen.track)}> .\n"
    if listen.time:
        yield f'<{iri}> <{LN.playedAt}> "{listen.time.isoformat()[:19]}Z"^^<{XSD.dateTime}> .\n'
    yield from things.namesakes.credit_lines(iri, artist)
