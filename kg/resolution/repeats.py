"""Telling a play that two sources recorded from a song that was played twice.

A listen's IRI is made of a digest of its listener and song, its clock, its time and its number
among identical rows. So the IRIs of the stored listens are all that a new one is compared with.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from kg.formats.records import Clock
from kg.identity import HERE, digest, local, name_key
from kg.resolution.ledger import Ledger

LONGEST_PAUSE = 120
"""Seconds by which a pause may put a start that is worked out from the end after the true one."""

_DRIFT = 15
_LISTEN = re.compile(rf"{HERE}listen/(\w+)-([a-z])(\d+)-(\d+)")
_GUESTS = re.compile(r" \(?(?:feat|ft|featuring)\b.*")


class Play(NamedTuple):
    time: int
    """In seconds since 1970; 0 if undated."""
    clock: str
    number: int


def _loose(name: str) -> str:
    """Sources differ on guests, and one deletes commas and quotes."""
    return re.sub("[,\"']", "", _GUESTS.sub("", name_key(name)))


def song_key(listener: str, artist: str, title: str) -> str:
    return digest(local(listener, HERE), _loose(artist), _loose(title))


def listen_iri(song: str, play: Play) -> str:
    return f"{HERE}listen/{song}-{play.clock}{play.time}-{play.number}"


def parse_listen(iri: str) -> tuple[str, Play] | None:
    parts = _LISTEN.fullmatch(iri)
    return (parts[1], Play(int(parts[3]), parts[2], int(parts[4]))) if parts else None


def _may_be_one(one: Play, other: Play) -> bool:
    """Whether two records of a song by different clocks can be the same play."""
    one, other = sorted((one, other), key=lambda play: play.clock in Clock.FROM_END)
    low = -59 if other.clock in Clock.BY_MINUTE else 0
    high = 59 if one.clock in Clock.BY_MINUTE else 0
    if (one.clock in Clock.FROM_END) != (other.clock in Clock.FROM_END):
        low, high = low - _DRIFT, high + LONGEST_PAUSE
    return one.clock != other.clock and low <= other.time - one.time <= high


def _unseen(offered: set[Play], known: set[Play]) -> set[Play]:
    """Each known play stands for at most one of these, nearest first, so real repeats stay."""
    new = offered - known
    others = sorted(play for play in known - offered if play.time)
    pairs, reach = [], LONGEST_PAUSE + 60
    for play in new if others else ():
        first, last = (bisect_left(others, (play.time + side,)) for side in (-reach, reach))
        pairs += [
            (abs(play.time - old.time), play, old)
            for old in others[first:last]
            if _may_be_one(play, old)
        ]
    taken: set[Play] = set()
    for _, play, old in sorted(pairs):
        if play in new and old not in taken:
            new.remove(play)
            taken.add(old)
    return new


class KnownPlays:
    """Those of the ledger, and those that the entry in hand has added."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._songs: dict[str, set[Play]] = {}

    def of(self, song: str) -> set[Play]:
        if song not in self._songs:
            stored = map(parse_listen, self._ledger.keys(f"{HERE}listen/{song}-"))
            self._songs[song] = {found[1] for found in stored if found}
        return self._songs[song]

    def take(self, song: str, plays: Iterable[Play]) -> set[Play]:
        """Of one file's plays of a song, those that are new. They are known from now on."""
        new = _unseen(set(plays), self.of(song))
        self._songs[song] |= new
        return new
