"""Array types, and the vocabulary that names a matrix's rows or columns."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property
from itertools import count, repeat
from operator import itemgetter
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.float64]
Floats32: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.int64]
Sparse: TypeAlias = "csr_array[np.float64, tuple[int, int]]"
Number = TypeVar("Number", bound=np.generic)

_SAMPLED = 32
"""One score in so many is sampled, to rule out most of the others quickly."""


class Vocabulary:
    """Maps keys to the rows of a matrix, and back.

    The keys are sorted, so that rows never depend on the order the data came in.
    """

    def __init__(self, keys: Iterable[str] = ()) -> None:
        # Unlike a set, a dictionary leaves sorted keys sorted, and those sort in linear time.
        self.keys = sorted(dict.fromkeys(keys))
        self._rows = dict(zip(self.keys, count()))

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
        """Return the row of each key, and -1 for a key that is not here."""
        return np.fromiter(map(self._rows.get, keys, repeat(-1)), np.int64)

    @cached_property
    def tie_breakers(self) -> Indices:
        """A pseudo-random number for each key, which breaks ties between equal scores.

        It is a hash of the key, so it never changes and does not follow the alphabet.
        """
        return np.fromiter(map(zlib.crc32, map(str.encode, self.keys)), np.int64, len(self))

    def plus(self, keys: Iterable[str]) -> "Vocabulary":
        """Return a vocabulary with the new keys appended, so that known keys stay in their rows."""
        new = sorted({key for key in keys if key not in self._rows})
        if not new:
            return self
        longer = copy(self)
        vars(longer).pop("tie_breakers", None)
        longer.keys = self.keys + new
        longer._rows = self._rows | {key: row for row, key in enumerate(new, len(self))}
        return longer

    def renamed(self, names: Mapping[str, str]) -> tuple["Vocabulary", Indices]:
        """Return the vocabulary with its keys renamed, and the new row of each old key.

        Several keys may be given the same name.
        """
        keys = [names.get(key, key) for key in self.keys]
        fewer = Vocabulary(keys)
        return fewer, fewer.rows(keys)


def matrix_of(
    cells: Iterable[tuple[str, str, float]], rows: Vocabulary, columns: Vocabulary
) -> Sparse:
    """Build a matrix from (row key, column key, value) cells.

    Its indices are sorted, repeated cells add up, and unknown keys are left out.
    """
    listed = list(cells)
    row = rows.rows(map(itemgetter(0), listed))
    column = columns.rows(map(itemgetter(1), listed))
    value = np.fromiter(map(itemgetter(2), listed), np.float64)
    known = (row >= 0) & (column >= 0)
    return csr_array((value[known], (row[known], column[known])), shape=(len(rows), len(columns)))


def ones_of(pairs: Iterable[tuple[str, str]], rows: Vocabulary, columns: Vocabulary) -> Sparse:
    """Build a matrix with 1 for each pair of keys, however often the pair is given."""
    matrix = matrix_of(((row, column, 1) for row, column in pairs), rows, columns)
    matrix.data[:] = 1
    return matrix


def no_rows() -> Indices:
    return np.empty(0, np.int64)


def padded(array: NDArray[Number], length: int, value: float = 0) -> NDArray[Number]:
    """Return the array, extended to `length` with rows of `value`."""
    if length == len(array):
        return array
    return np.concatenate(
        [array, np.full((length - len(array), *array.shape[1:]), value, array.dtype)]
    )


def row_of(matrix: Sparse, row: int) -> tuple[Indices, Floats]:
    """Return the columns and values of one row."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[span].astype(np.int64), matrix.data[span]


def contenders(scores: Floats, barred: Indices, count: int) -> Indices:
    """Return the positions of the best scores that are not barred, and of any that tie with them.

    The k-th best of a sample is no better than the k-th best of all, so it is a safe floor.
    Those that tie with the floor are not partitioned: a catalogue has very many, and NumPy is
    twenty times slower on equal values.
    """
    sample, enough = scores[::_SAMPLED], count + int(np.count_nonzero(barred % _SAMPLED == 0))
    floor = np.sort(sample)[-enough] if enough <= len(sample) else -np.inf

    def unbarred(is_chosen: Mask) -> Indices:
        is_chosen[barred] = False
        return np.flatnonzero(is_chosen)

    above = unbarred(scores > floor)
    if len(above) < count:
        return unbarred(scores >= floor)
    best: Indices = above[scores[above] >= np.partition(scores[above], -count)[-count]]
    return best


def top(scores: Floats, count: int) -> Indices:
    """Return the positions of the highest scores, best first.

    Of equal scores the earlier one wins.
    """
    is_part = 0 < count < len(scores)
    best = contenders(scores, no_rows(), count) if is_part else np.arange(len(scores))
    return best[np.argsort(-scores[best], kind="stable")[:count]]


def places_in(rows: Indices, wanted: Indices) -> Indices:
    """Return the position of each wanted row among the sorted `rows`, or -1."""
    if not len(rows):
        return np.full(len(wanted), -1)
    at = np.minimum(np.searchsorted(rows, wanted), len(rows) - 1)
    return np.where(rows[at] == wanted, at, -1)
