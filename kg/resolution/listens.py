"""Single listens, each counted once however many exports hold it, and their counters.

A listen's IRI is made of a digest of its listener and song, its clock, its time and its number
among identical rows. So the IRIs of the stored listens are all that a new one is compared with.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache, partial
from typing import NamedTuple

from kg.formats.records import Clock, Listen, Track
from kg.formats.report import Report
from kg.identity import digest, local, name_key
from kg.resolution.counters import ListenCounters
from kg.resolution.things import Things
from kg.store.interface import Draft
from kg.store.lookups import grouped
from ontology.namespaces import IRI, LN, XSD
from ontology.syntax import triple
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
    own = min(clocks) if len(clocks) == 1 else None
    others = sorted(
        play for play in known if play.clock != own and play.time and play not in offered
    )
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


class _Song(NamedTuple):
    """What all listens of one track have in common."""

    digest: str
    artist: IRI
    names: tuple[str, str]
    predicates: list[str]
    """Lines that only lack the listen as their subject."""


def _song(things: Things, scope: str, track: Track, credit: str) -> _Song:
    artist, title = track.artists[0], track.ref
    name = _loose(credit or artist.name or artist.id or artist.mbid)
    lines = [
        triple("", LN.heard, things.describe(track)),
        *things.namesakes.credit_lines("", artist),
    ]
    return _Song(
        digest(scope, name, _loose(title.name or title.id or title.mbid)),
        things.artist(artist),
        (name, _loose(artist.name)),
        [line.removeprefix("<>") for line in lines],
    )


def listen_lines(
    draft: Draft,
    things: Things,
    counters: ListenCounters,
    listens: Sequence[Listen],
    report: Report,
) -> Iterator[str]:
    for ref, own in grouped((each.listener, each) for each in listens).items():
        listener = things.listener(ref)
        song_of = cache(partial(_song, things, local(listener, draft.base)))
        songs = [song_of(each.track, each.credit) for each in own]
        known = _stored(
            draft,
            listener,
            {name for song in songs for name in song.names},
            {song.artist for song in songs},
        )
        added = 0
        for in_file in grouped(
            (pair[0].file, pair) for pair in zip(own, songs, strict=True)
        ).values():
            for key, plays in _plays(in_file).items():
                new = _unseen(plays, known[key])
                known[key] |= new
                added += len(new)
                for play in new:
                    time, song = plays[play]
                    iri = f"<{draft.base}listen/{key}-{play.clock}{play.time}-{play.number}>"
                    counter = counters.count(listener, song.artist, time)
                    yield f"{iri} <{LN.countedIn}> <{counter}> .\n"
                    for rest in song.predicates:
                        yield iri + rest
                    if time:
                        start = f'"{time.isoformat()[:19]}Z"^^<{XSD.dateTime}>'
                        yield f"{iri} <{LN.playedAt}> {start} .\n"
        report.kept["listens"] += len(own)
        report.repeated += len(own) - added
        if undated := sum(each.time is None for each in own):
            report.note(f"{undated:,} of the listens have no date. They count, but not as recent.")


def _plays(
    in_file: Iterable[tuple[Listen, _Song]],
) -> dict[str, dict[_Play, tuple[datetime | None, _Song]]]:
    songs: defaultdict[str, dict[_Play, tuple[datetime | None, _Song]]] = defaultdict(dict)
    repeats: Counter[tuple[str, int]] = Counter()
    for listen, song in in_file:
        time, number = int(listen.time.timestamp()) if listen.time else 0, 0
        clock = listen.clock if time else Clock.START_MINUTE
        # Two identical rows can be two plays only where the clock is too coarse to tell.
        if clock in Clock.BY_MINUTE:
            number = repeats[song.digest, time] = repeats[song.digest, time] + 1
        songs[song.digest][_Play(time, clock, number)] = listen.time, song
    return songs
