"""The tags that two artists share: context for a reason, never a term of the score."""

from dataclasses import dataclass

import numpy as np

from recommender.arrays import Floats, Indices, Sparse

KEPT_PER_ARTIST = 12
SHOWN = 2


@dataclass(frozen=True)
class SalientTags:
    columns: Indices
    """Artists × KEPT_PER_ARTIST: each artist's most telling tags, padded with -1."""
    weights: Floats

    def shared(self, first: Indices, second: Indices) -> Indices:
        """Pairs × SHOWN: the tags most telling of both artists of each pair, padded with -1."""
        same = self.columns[first][:, :, None] == self.columns[second][:, None, :]
        both = self.weights[first] * (same * self.weights[second][:, None, :]).sum(axis=2)
        best = np.argsort(-both, axis=1, kind="stable")[:, :SHOWN]
        found = np.take_along_axis(both, best, axis=1) > 0
        return np.where(found, np.take_along_axis(self.columns[first], best, axis=1), -1)


def salient_tags(artist_tags: Sparse) -> SalientTags:
    """A tag tells more the more listeners gave it to the artist, and the fewer artists have it."""
    height, width = artist_tags.shape
    rarity = np.log1p(height / np.maximum(np.bincount(artist_tags.indices, minlength=width), 1))
    rows = np.repeat(np.arange(height), np.diff(artist_tags.indptr))
    # A tag that nobody ever seconded is one listener's note, such as "songs for the car".
    seconded = np.bincount(artist_tags.indices, artist_tags.data > 1, minlength=width) > 0
    worth = artist_tags.data * (rarity * np.where(seconded, 1, 0.01))[artist_tags.indices]
    order = np.lexsort((-worth, rows))
    place = np.arange(len(order)) - artist_tags.indptr[rows]
    kept = place < KEPT_PER_ARTIST
    columns = np.full((height, KEPT_PER_ARTIST), -1)
    weights = np.zeros(columns.shape)
    columns[rows[kept], place[kept]] = artist_tags.indices[order][kept]
    weights[rows[kept], place[kept]] = worth[order][kept]
    return SalientTags(columns, weights)
