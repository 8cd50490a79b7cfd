"""Reading a few rows of a sparse matrix, without the cost of building another matrix."""

import numpy as np

from recommender.arrays import Floats, Indices, Sparse


def entries(matrix: Sparse, rows: Indices) -> tuple[Indices, Indices, Floats]:
    """The entries of some rows: each one's position in `rows`, its column and its value."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    positions = np.repeat(np.arange(len(rows)), lengths)
    at = np.arange(len(positions)) + (starts - np.cumsum(lengths) + lengths)[positions]
    return positions, matrix.indices[at].astype(np.int64), matrix.data[at]


def sums(groups: Indices, values: Floats, size: int) -> Floats:
    """The sum of the values in each of `size` groups."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def look_up(keys: Indices, values: Floats, wanted: Indices) -> Floats:
    """The value of each wanted key among sorted keys, and 0 where there is none."""
    if not len(keys):
        return np.zeros(len(wanted))
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0.0)


def ratio(above: Floats, below: Floats | float) -> Floats:
    """A quotient that is 0 where the divisor is."""
    return above / np.where(below == 0, np.inf, below)


def pattern(matrix: Sparse) -> Sparse:
    """1 wherever the matrix is not zero, with sorted indices."""
    ones = matrix.astype(np.float64, copy=True)
    ones.sum_duplicates()
    ones.eliminate_zeros()
    ones.data[:] = 1.0
    return ones
