"""Single listens, each counted once however many exports hold it, and their counters."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from kg.formats.records import Clock, Listen, Track
from kg.identity import HERE, digest, local
from kg.resolution.context import Context
from kg.resolution.nodes import Node, fact, link, predicate
from kg.resolution.repeats import KnownPlays, Play, listen_iri, song_key
from kg.resolution.things import Things
from ontology.namespaces import CO, LN, XSD

COUNTED = "counted listens"
"""Noted on a counter that is worked out from its listens."""

_PLAYED_AT = predicate(LN.playedAt)


class _Song(NamedTuple):
    """What all of a listener's listens of one track have in common."""

    key: str
    artist: str
    counter: str
    facts: tuple[str, ...]


def raised(counter: Node, times: Sequence[datetime | None]) -> Node:
    """The counter with these listens added."""
    latest = max(filter(None, [*times, counter.time(LN.lastPlayed)]), default=None)
    facts = [fact(CO.count, int(counter.number(CO.count) or 0) + len(times))]
    if latest:
        facts.append(fact(LN.lastPlayed, latest))
    return counter.setting([CO.count, LN.lastPlayed], facts).plus(notes=[COUNTED])


def add_listens(
    context: Context, things: Things, known: KnownPlays, listens: Sequence[Listen]
) -> None:
    @cache
    def song_of(listener: str, track: Track, credit: str) -> _Song:
        ref, title = track.artists[0], track.ref
        artist = things.artist(ref, listener)
        counter = f"{HERE}plays/{digest(local(listener, HERE), local(artist, HERE), 'listens', '')}"
        return _Song(
            song_key(
                listener,
                credit or ref.name or ref.id or ref.mbid,
                title.name or title.id or title.mbid,
            ),
            artist,
            counter,
            (link(LN.countedIn, counter), link(LN.heard, things.describe(track, listener))),
        )

    ledger, report = context.ledger, context.report
    files: defaultdict[tuple[str, int], list[tuple[Listen, _Song]]] = defaultdict(list)
    for listen in listens:
        listener = context.listener(listen.listener)
        song = song_of(listener, listen.track, listen.credit)
        files[listener, listen.file].append((listen, song))

    counted: defaultdict[tuple[str, str, str], list[datetime | None]] = defaultdict(list)
    for (listener, _), in_file in files.items():
        for key, plays in _plays(in_file).items():
            for play in known.take(key, plays):
                time, song = plays[play]
                counted[listener, song.artist, song.counter].append(time)
                facts = song.facts
                if time:
                    facts += (f'{_PLAYED_AT}"{time.isoformat()[:19]}Z"^^<{XSD.dateTime}>',)
                ledger.unsaved[listen_iri(key, play)] = Node(listener, facts)
        report.played[listener].update(song.artist for _, song in in_file)

    for (listener, artist, key), times in counted.items():
        new = Node(listener).plus([link(LN.listener, listener), link(CO.object, artist)])
        ledger.put(key, raised(ledger.get(key) or new, times))
    report.kept["listens"] += len(listens)
    report.repeated += len(listens) - sum(map(len, counted.values()))
    if undated := [each for each in listens if each.time is None]:
        report.note(f"Listens with no date count, but not as recent. This has {len(undated):,}.")


def _plays(
    in_file: Iterable[tuple[Listen, _Song]],
) -> dict[str, dict[Play, tuple[datetime | None, _Song]]]:
    songs: defaultdict[str, dict[Play, tuple[datetime | None, _Song]]] = defaultdict(dict)
    repeats: Counter[tuple[str, int]] = Counter()
    for listen, song in in_file:
        time, number = int(listen.time.timestamp()) if listen.time else 0, 0
        clock = listen.clock if time else Clock.START_MINUTE
        # Two identical rows can be two plays only where the clock is too coarse to tell.
        if clock in Clock.BY_MINUTE:
            number = repeats[song.key, time] = repeats[song.key, time] + 1
        songs[song.key][Play(time, clock, number)] = listen.time, song
    return songs
