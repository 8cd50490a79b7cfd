"""Telling which tracks are versions of one song."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import takewhile

import numpy as np
from scipy.sparse import csr_array

from recommender.arrays import Indices, Sparse
from recommender.datasets import Catalogue
from recommender.sparse import owners

_VERSION = re.compile(
    r"\b(?:live|(?:re-?)?master(?:ed|izado|izada)?|re-?mix(?:ed)?|mix|edit|versi[oó]n|vers[aã]o"
    r"|mono|stereo|acoustic|ac[uú]stic[oa]|unplugged|demo|instrumental|karaoke|re-?recorded"
    r"|(?:en|ao) vivo|en directo|bonus|deluxe|extended|explicit|single|radio|sessions?|take \d+"
    r"|soundtrack|feat|ft|featuring)\b|^\W*(?:with|from|recorded)\b"
)
_BRACKET = re.compile(r"[(\[][^()\[\]]*[)\]]")
_DASH = re.compile(r"\s[-–—]\s")
_GUESTS = re.compile(r"\s(?:feat\.?|ft\.|featuring)\s.*")
_PUNCTUATION = re.compile(r"[^a-z0-9]+")


def _letters(text: str) -> str:
    """And digits and accents."""
    if text.isascii():
        return _PUNCTUATION.sub("", text)
    return "".join(c for c in text if unicodedata.category(c)[0] in "LMN")


@lru_cache(maxsize=50_000)
def song_title(title: str) -> str:
    """A title without case, punctuation and the qualifiers that name a version.

    Only a bracket or a dashed suffix can be a qualifier, so "Live Forever" keeps its name,
    and only one with a telling word, so "Part 1" and "Part 2" stay two songs.
    """
    folded = unicodedata.normalize("NFKC", title).casefold()
    bare = _BRACKET.sub(lambda found: "" if _VERSION.search(found[0]) else found[0], folded)
    name, *suffixes = _DASH.split(bare)
    bare = _GUESTS.sub("", " ".join([name, *takewhile(lambda s: not _VERSION.search(s), suffixes)]))
    return _letters(bare) or folded.strip()


def names_a_version(title: str) -> bool:
    """Whether the title has a qualifier, such as "(Live)", that its song's has not."""
    return song_title(title) != _letters(unicodedata.normalize("NFKC", title).casefold())


def group_versions(catalogue: Catalogue) -> Sparse:
    """Tracks × songs. A song is a title by an artist, so a duet is a song of each singer."""
    numbers = {"": 0}
    titles = np.array(
        [numbers.setdefault(song_title(title), len(numbers)) for title in catalogue.track_titles],
        dtype=np.int64,
    )
    credits = catalogue.track_artists.tocoo()
    titled = titles[credits.row] > 0
    tracks, artists = credits.row[titled], credits.col[titled]
    songs, song = np.unique(titles[tracks] * len(catalogue.artists) + artists, return_inverse=True)
    return csr_array((np.ones(len(song)), (tracks, song)), shape=(len(titles), len(songs)))


def with_versions(
    catalogue: Catalogue,
    tracks: Indices,
    artists: Indices,
    titles_by: Callable[[list[str]], dict[str, Iterable[str]]],
) -> Indices:
    """These tracks, and the catalogue's versions of some songs by these artists.

    `titles_by` gives the songs' titles by artist. It is asked only about those who have other
    tracks than these, since reading titles is what takes time.
    """
    credits = catalogue.track_artists
    credited = owners(credits)
    is_open = np.isin(credits.indices, artists, kind="table")
    is_open &= ~np.isin(credited, tracks, kind="table")
    others, makers = credited[is_open].tolist(), credits.indices[is_open].tolist()
    names = catalogue.artists.keys
    titles = titles_by([names[artist] for artist in set(makers)])
    songs = {artist: set(map(song_title, own)) - {""} for artist, own in titles.items()}
    versions = [
        track
        for track, artist in zip(others, makers, strict=True)
        if song_title(catalogue.track_titles[track]) in songs[names[artist]]
    ]
    return np.union1d(tracks, np.array(versions, dtype=np.int64))
