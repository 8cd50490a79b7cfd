"""What every reader yields, whatever the format that it reads."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple, TypeAlias


class Ref(NamedTuple):
    """How a file refers to something: by any of a name, an id within a source, and an MBID."""

    name: str = ""
    id: str = ""
    source: str = ""
    mbid: str = ""


class Artist(NamedTuple):
    ref: Ref
    genres: tuple[str, ...] = ()
    page: str = ""


class Album(NamedTuple):
    ref: Ref
    artists: tuple[Ref, ...] = ()
    genres: tuple[str, ...] = ()
    year: int | None = None


class Track(NamedTuple):
    ref: Ref
    artists: tuple[Ref, ...] = ()
    album: Album | None = None
    genres: tuple[str, ...] = ()
    year: int | None = None
    milliseconds: float | None = None
    number: int | None = None


class Playlist(NamedTuple):
    ref: Ref
    owner: Ref | None = None
    tracks: tuple[Track, ...] | None = None
    """None where the file only mentions the playlist."""


class Plays(NamedTuple):
    """A running total: importing a newer one from the same source replaces it."""

    listener: Ref
    artist: Ref
    plays: int
    source: str


class Tagging(NamedTuple):
    listener: Ref
    target: Artist | Album | Track | Playlist
    tag: str


class Friendship(NamedTuple):
    listener: Ref
    friend: Ref


class Rating(NamedTuple):
    listener: Ref
    item: Album | Playlist
    values: Mapping[str, Decimal]
    scale: tuple[Decimal, Decimal]
    time: datetime | None = None


class Source(NamedTuple):
    """A data set's credit and terms, which stay in the graph with its data."""

    name: str
    terms: str
    simulated: bool = False


Record: TypeAlias = (
    Artist | Album | Track | Playlist | Plays | Tagging | Friendship | Rating | Source
)
