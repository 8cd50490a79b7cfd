"""Holds items' latent factors, without a row for each item that has none.

Nine tenths of a catalogue's artists have no plays and no tags, so their factors are all zero.
"""

from dataclasses import dataclass

import numpy as np

from linernotes.recommender.arrays import Floats, Floats32, Indices, padded
from linernotes.recommender.items.least_squares import products


@dataclass(frozen=True)
class FactorTable:
    """A matrix of items × factors, which is indexed by items like a dense one."""

    places: Indices
    """The row of `stored` that each item has. Items with no factors share the first row."""
    stored: Floats32
    """The factors, after one row of zeros."""

    @classmethod
    def of(cls, size: int, items: Indices, factors: Floats32) -> "FactorTable":
        """Return a table of `size` items, of which only the given ones have factors."""
        places = np.zeros(size, np.int64)
        places[items] = np.arange(1, len(items) + 1)
        return cls(places, np.pad(factors, ((1, 0), (0, 0))))

    def __len__(self) -> int:
        return len(self.places)

    @property
    def width(self) -> int:
        return int(self.stored.shape[1])

    def __getitem__(self, items: Indices) -> Floats32:
        return self.stored[self.places[items]]

    def __setitem__(self, item: int, factors: Floats) -> None:
        """Set the factors of an item that has a row of its own."""
        assert self.places[item]
        self.stored[self.places[item]] = factors

    def dense(self) -> Floats32:
        return self.stored[self.places]

    def products(self, vectors: Floats) -> Floats:
        """Return the dot product of each vector with each item's factors."""
        return np.take(products(vectors, self.stored), self.places, axis=1)

    def with_new_rows(self, size: int, items: Indices) -> "FactorTable":
        """Return a copy with `size` items, in which these have new rows of zeros to be set."""
        places, height = padded(self.places, size).copy(), len(self.stored)
        places[items] = np.arange(height, height + len(items))
        return FactorTable(places, padded(self.stored, height + len(items)))
