"""Play counts as degrees of liking, comparable between light and heavy listeners."""

import numpy as np

from recommender.arrays import Floats, Indices, Sparse, row_of
from recommender.sparse import owners, with_values


def relative(counts: Floats, listeners: Indices | None = None) -> Floats:
    """Each count over its listener's typical one, a geometric mean. By default all are one's."""
    who = np.zeros(len(counts), np.int64) if listeners is None else listeners
    typical = np.expm1(np.bincount(who, np.log1p(counts))[who] / np.bincount(who)[who])
    shares: Floats = counts / np.maximum(typical, 1e-12)
    return shares


def likings(plays: Sparse) -> Sparse:
    """1 for an artist played a typical number of times, 2 for three times as often."""
    return with_values(plays, np.log2(1 + relative(plays.data, owners(plays))))


def likings_of(plays: Sparse, row: int) -> tuple[Indices, Floats]:
    """One row of `likings`."""
    artists, counts = row_of(plays, row)
    return artists, np.log2(1 + relative(counts))
