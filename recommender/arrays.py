"""Array types, and the vocabulary that names a matrix's rows or columns."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.float64]
Floats32: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.int64]
Sparse: TypeAlias = "csr_array[np.float64, tuple[int, int]]"


class Vocabulary:
    """Opaque keys in sorted order, so that rows never depend on the order the data came in."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        self.keys = sorted(set(keys))
        self._rows = {key: row for row, key in enumerate(self.keys)}

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __getitem__(self, row: int) -> str:
        return self.keys[row]

    def row(self, key: str) -> int:
        return self._rows[key]

    def rows(self, keys: Iterable[str]) -> Indices:
        """The row of each key, and -1 for a key that is not here."""
        return np.array([self._rows.get(key, -1) for key in keys], dtype=np.int64)


def matrix_of(
    cells: Iterable[tuple[str, str, float]], rows: Vocabulary, columns: Vocabulary
) -> Sparse:
    """Cells as a matrix with sorted indices. Repeats add up; unknown keys are left out."""
    listed = list(cells)
    row = rows.rows(cell[0] for cell in listed)
    column = columns.rows(cell[1] for cell in listed)
    value = np.array([cell[2] for cell in listed], dtype=np.float64)
    known = (row >= 0) & (column >= 0)
    return csr_array((value[known], (row[known], column[known])), shape=(len(rows), len(columns)))


def row_of(matrix: Sparse, row: int) -> tuple[Indices, Floats]:
    """One row's columns and values."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[span].astype(np.int64), matrix.data[span]


def top(scores: Floats, count: int) -> Indices:
    """Positions of the highest scores, best first. Of equal scores the earlier one wins."""
    if 0 < count < len(scores):
        contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    else:
        contenders = np.arange(len(scores))
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]
