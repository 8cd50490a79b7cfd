"""Items that the same listeners and playlists have: close pairs, which factors blur.

Unlike the dense item-to-item model of `neighbours`, this covers any number of items.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from recommender.arrays import Floats, Indices, Sparse
from recommender.datasets import Profiles
from recommender.items.liking import likings_of
from recommender.items.scorer import Terms
from recommender.sparse import column_counts, entries, owners, pattern, strongest, sums, with_values

KEPT = 50
"""So many companions are kept for each item."""
MOST_COMPARED = 500
"""Pairs are counted among so many of a listener's items, the most played."""
ADDED_AUDIENCE = 2
"""Added to every audience, so that one listener in common is no perfect match."""
BREADTH_DISCOUNT = 1 / 3
"""A listener's terms are divided by 1 + their number of items, to this power."""
_SLAB = 1000


@dataclass(frozen=True)
class Companions:
    weights: Sparse
    """What a liking of the row's item adds to the column's."""

    def _links(self, profiles: Profiles, row: int) -> tuple[Indices, Indices, Indices, Floats]:
        """The listener's items; and of each link its source's place, its end and its term."""
        played, liking = likings_of(profiles.plays, row)
        place, companions, weights = entries(self.weights, played)
        discount = (1.0 + len(played)) ** -BREADTH_DISCOUNT
        return played, place, companions, discount * weights * liking[place]

    def add_scores(self, scores: Floats, weight: float, profiles: Profiles, rows: range) -> None:
        for own, row in zip(scores, rows, strict=True):
            own += weight * sums(*self._links(profiles, row)[2:], len(own))

    def terms(self, profiles: Profiles, row: int, items: Indices) -> list[Terms]:
        played, place, companions, values = self._links(profiles, row)
        wanted = np.flatnonzero(np.isin(companions, items))
        rows, links = np.nonzero(items[:, None] == companions[wanted])
        terms = np.zeros((len(items), len(played)))
        terms[rows, place[wanted[links]]] = values[wanted[links]]
        return [Terms(profiles.played, played, terms)]


def fit_companions(plays: Sparse) -> Companions:
    """A damped cosine, in which a listener of n items counts 1 / √n."""
    damping = (column_counts(plays) + ADDED_AUDIENCE) ** -0.5
    voices = np.maximum(np.diff(plays.indptr), 1) ** -0.25
    compared = pattern(strongest(plays, MOST_COMPARED))
    scaled = with_values(compared, voices[owners(compared)] * damping[compared.indices])
    by_item, slabs = sparse.csr_array(scaled.T), []
    for first in range(0, plays.shape[1], _SLAB):
        pairs = sparse.csr_array(by_item[first : first + _SLAB] @ scaled)
        pairs.data[pairs.indices == first + owners(pairs)] = 0.0
        slabs.append(strongest(pairs, KEPT))
    return Companions(sparse.csr_array(sparse.vstack(slabs, format="csr")))
