"""Telling which tracks are versions of one song."""

import re
import unicodedata
from itertools import takewhile

import numpy as np
from scipy.sparse import csr_array

from recommender.arrays import Sparse
from recommender.datasets import Catalogue

_VERSION = re.compile(
    r"\b(?:live|(?:re-?)?master(?:ed|izado|izada)?|re-?mix(?:ed)?|mix|edit|versi[oó]n|vers[aã]o"
    r"|mono|stereo|acoustic|ac[uú]stic[oa]|unplugged|demo|instrumental|karaoke|re-?recorded"
    r"|(?:en|ao) vivo|en directo|bonus|deluxe|extended|explicit|single|radio|sessions?|take \d+"
    r"|soundtrack|feat|ft|featuring)\b|^\W*(?:with|from|recorded)\b"
)
_BRACKET = re.compile(r"[(\[][^()\[\]]*[)\]]")
_DASH = re.compile(r"\s[-–—]\s")
_GUESTS = re.compile(r"\s(?:feat\.?|ft\.|featuring)\s.*")


def song_title(title: str) -> str:
    """A title without case, punctuation and the qualifiers that name a version.

    Only a bracket or a dashed suffix can be a qualifier, so "Live Forever" keeps its name,
    and only one with a telling word, so "Part 1" and "Part 2" stay two songs.
    """
    folded = unicodedata.normalize("NFKC", title).casefold()
    bare = _BRACKET.sub(lambda found: "" if _VERSION.search(found[0]) else found[0], folded)
    name, *suffixes = _DASH.split(bare)
    bare = _GUESTS.sub("", " ".join([name, *takewhile(lambda s: not _VERSION.search(s), suffixes)]))
    return "".join(c for c in bare if unicodedata.category(c)[0] in "LMN") or folded.strip()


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
