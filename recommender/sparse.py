"""Operations on the rows of sparse matrices, without the overhead of SciPy's indexing."""

import numpy as np
from scipy.sparse import csr_array

from linernotes.recommender.arrays import Floats, Indices, Sparse, padded, top


def with_values(matrix: Sparse, values: Floats) -> Sparse:
    return type(matrix)((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def enlarged(matrix: Sparse, height: int, width: int) -> Sparse:
    """Return the matrix with empty rows and columns added.

    It shares its entries with the original.
    """
    starts = padded(matrix.indptr, height + 1, matrix.nnz)
    return csr_array((matrix.data, matrix.indices, starts), shape=(height, width))


def stacked(above: Sparse, below: Sparse) -> Sparse:
    """Stack two matrices vertically. The upper one may be narrower."""
    data = np.concatenate([above.data, below.data])
    columns = np.concatenate([above.indices, below.indices])
    starts = np.concatenate([above.indptr, above.nnz + below.indptr[1:]])
    return csr_array((data, columns, starts), shape=(len(starts) - 1, below.shape[1]))


def joined_columns(matrix: Sparse, columns: Indices) -> Sparse:
    """Move each column to the given one, adding up those that meet there."""
    return moved_columns(matrix, columns, int(columns.max(initial=-1)) + 1)


def moved_columns(matrix: Sparse, columns: Indices, width: int) -> Sparse:
    """Move each column to the given one, or leave it out where that is -1."""
    moved = columns[matrix.indices]
    kept = moved >= 0
    cells = matrix.data[kept], (entry_rows(matrix)[kept], moved[kept])
    return csr_array(cells, shape=(matrix.shape[0], width))


def entry_rows(matrix: Sparse) -> Indices:
    """Return the row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def column_counts(matrix: Sparse) -> Indices:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def entries(matrix: Sparse, rows: Indices) -> tuple[Indices, Indices, Floats]:
    """Return the position in `rows`, the column and the value of each entry in these rows."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    place = np.repeat(np.arange(len(rows)), lengths)
    at = np.arange(len(place)) + (starts - np.cumsum(lengths) + lengths)[place]
    return place, matrix.indices[at].astype(np.int64), matrix.data[at]


def cells(matrix: Sparse, rows: Indices, columns: Indices) -> Floats:
    """Return a dense block of rows × columns. No column may be named twice."""
    place, column, values = entries(matrix, rows)
    slots = np.full(matrix.shape[1], len(columns), np.int32)
    slots[columns] = np.arange(len(columns))
    block = np.zeros((len(rows), len(columns) + 1))
    block[place, slots[column]] = values
    return block[:, :-1]


def strongest(matrix: Sparse, count: int) -> Sparse:
    """Return only the largest positive entries of each row. Of equal ones the earlier wins."""
    matrix = matrix.sorted_indices()
    lengths = np.diff(matrix.indptr)
    is_kept = np.repeat(lengths <= count, lengths)
    for row in np.flatnonzero(lengths > count):
        start, end = matrix.indptr[row : row + 2]
        is_kept[start + top(matrix.data[start:end], count)] = True
    kept = np.flatnonzero(is_kept & (matrix.data > 0))
    places = entry_rows(matrix)[kept], matrix.indices[kept]
    return type(matrix)((matrix.data[kept], places), shape=matrix.shape)


def unit_rows(matrix: Sparse, slack: float = 0.0) -> Sparse:
    """Divide each row by its norm plus `slack`, so that a faint row stays short."""
    rows = entry_rows(matrix)
    lengths = np.sqrt(np.bincount(rows, matrix.data**2))[rows]
    return with_values(matrix, matrix.data / np.maximum(lengths + slack, 1e-300))


def shares_of_largest(matrix: Sparse) -> Floats:
    """Return each entry as a share of the largest in its row."""
    rows, largest = entry_rows(matrix), np.zeros(matrix.shape[0])
    np.maximum.at(largest, rows, matrix.data)
    return matrix.data / largest[rows]


def sums(groups: Indices, values: Floats, size: int) -> Floats:
    """Return the sum of the values in each of `size` groups."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def look_up(keys: Indices, values: Floats, wanted: Indices) -> Floats:
    """Return the value of each wanted key among sorted keys, and 0 where there is none."""
    if not len(keys):
        return np.zeros(len(wanted))
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0.0)


def ratio(above: Floats, below: Floats | float) -> Floats:
    """Divide, giving 0 where the divisor is 0."""
    return above / np.where(below == 0, np.inf, below)


def pattern(matrix: Sparse) -> Sparse:
    """Return a matrix with 1 wherever this one is not zero, with sorted indices."""
    ones = matrix.astype(np.float64, copy=True)
    ones.sum_duplicates()
    ones.eliminate_zeros()
    ones.data[:] = 1.0
    return ones


def without_columns(matrix: Sparse, columns: Indices) -> Sparse:
    """Return the matrix with these columns emptied."""
    kept = with_values(matrix, np.where(np.isin(matrix.indices, columns), 0.0, matrix.data)).copy()
    kept.eliminate_zeros()
    return kept


def with_columns(matrix: Sparse, columns: Indices) -> Sparse:
    """Return a matrix with 1 wherever this one is not zero, and in all of these columns."""
    height = matrix.shape[0]
    places = np.repeat(np.arange(height), len(columns)), np.tile(columns, height)
    return pattern(matrix + csr_array((np.ones(len(places[0])), places), shape=matrix.shape))


def within(matrix: Sparse, cells: Sparse) -> Sparse:
    """Return the matrix with all but these cells emptied."""
    kept: Sparse = csr_array(matrix.multiply(cells.astype(bool)))
    kept.eliminate_zeros()
    kept.sort_indices()
    return kept


def without(matrix: Sparse, cells: Sparse) -> Sparse:
    """Return the matrix with these cells emptied."""
    kept: Sparse = csr_array(matrix - within(matrix, cells))
    kept.eliminate_zeros()
    kept.sort_indices()
    return kept
