"""A music server's play counts, less the plays that it also scrobbled.

A server gives a song's total and the time of its last play. A scrobble at that very time shows
that its plays reach us one by one. Listens from a service that tells when a play ended, as
Spotify does, were not the server's.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kg.formats.records import Clock, Plays
from kg.resolution.context import Context
from kg.resolution.repeats import KnownPlays, song_key

_MINUTE = 60
"""Some exports drop a time's seconds."""


def _scrobbled(known: KnownPlays, song: str, totals: Sequence[Plays]) -> int:
    last = max((int(each.last.timestamp()) for each in totals if each.last), default=0)
    starts = [
        play.time
        for play in known.of(song)
        if play.clock not in Clock.FROM_END and 0 < play.time <= last
    ]
    return len(starts) if starts and last - max(starts) < _MINUTE else 0


def less_scrobbles(context: Context, known: KnownPlays, totals: Sequence[Plays]) -> Iterator[Plays]:
    """A total of which nothing is left is 0, so that it still replaces the last reading's."""
    songs = defaultdict[str, list[Plays]](list)
    for each in totals:
        title = each.track.ref.name if each.track else ""
        songs[song_key(context.listener(each.listener), each.artist.name, title)].append(each)
    for song, copies in songs.items():
        scrobbled = _scrobbled(known, song, copies)
        for total in copies:
            taken = min(scrobbled, total.plays)
            scrobbled -= taken
            context.report.left_out["plays that were also scrobbled"] += taken
            if taken < total.plays:
                yield total._replace(plays=total.plays - taken)
            else:
                yield total._replace(plays=0, last=None, track=None)
