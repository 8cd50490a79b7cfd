"""Alternating least squares over any number of weighted terms.

The cost is Σ over terms of μ Σ w (t − l·r)², summed over all of a term's cells, plus λ times the
squared size of every factor. An empty cell has weight 1 and target 0.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.arrays import Floats, Floats32, Indices, Sparse
from recommender.kernels.als import improve_rows
from recommender.threads import workers

BLOCK_WORK = 40_000
"""Entries per block of rows. Blocks don't depend on the cores, so neither does the result."""
ROW_WORK = 20
"""What a row costs beyond its entries, in entries."""


@dataclass(frozen=True)
class Term:
    """One matrix, to be rebuilt from the factors of the groups `left` and `right`."""

    left: int
    right: int
    strength: float
    weights: Sparse
    targets: Floats
    """One for each stored weight."""


@dataclass(frozen=True)
class _Side:
    """One group's share of every term, with columns that point into all factors at once."""

    span: slice
    partners: dict[int, float]
    starts: Indices
    columns: NDArray[np.int32]
    extra: Floats32
    pull: Floats32
    blocks: list[slice]


def _side(group: int, offsets: Indices, terms: Sequence[Term]) -> _Side:
    height, partners = int(offsets[group + 1] - offsets[group]), {}
    # One complex number carries both of an entry's values through the transposing and stacking.
    parts: list[Any] = [
        sparse.csr_array((height, int(size)), dtype=np.complex64) for size in np.diff(offsets)
    ]
    for term in terms:
        if group in (term.left, term.right):
            weights = term.weights
            values = term.strength * (weights.data - 1 + 1j * weights.data * term.targets)
            entries = sparse.csr_array(
                (values.astype(np.complex64), weights.indices, weights.indptr), shape=weights.shape
            )
            other = term.left + term.right - group
            parts[other] = entries if group == term.left else entries.T.tocsr()
            partners[other] = term.strength
    stacked = sparse.hstack(parts, format="csr")
    starts = stacked.indptr.astype(np.int64)
    work = starts + ROW_WORK * np.arange(height + 1)
    cuts = np.unique([*np.searchsorted(work, np.arange(0, work[-1], BLOCK_WORK)), height])
    return _Side(
        slice(int(offsets[group]), int(offsets[group + 1])),
        partners,
        starts,
        stacked.indices.astype(np.int32),
        np.ascontiguousarray(stacked.data.real),
        np.ascontiguousarray(stacked.data.imag),
        [slice(int(first), int(last)) for first, last in pairwise(cuts)],
    )


def factorise(
    sizes: Sequence[int],
    terms: Sequence[Term],
    width: int,
    regularisation: float,
    iterations: int,
    steps: int,
    seed: int,
    progress: Callable[[int], None] = lambda iteration: None,
) -> list[Floats32]:
    """The factors of each group. Every iteration updates the groups in order."""
    offsets = np.cumsum([0, *sizes], dtype=np.int64)
    sides = [_side(group, offsets, terms) for group in range(len(sizes))]
    factors = initial_factors(int(offsets[-1]), width, seed)
    whitened = np.zeros_like(factors)
    with workers() as pool:
        grams = [(factors[side.span].T @ factors[side.span]).astype(np.float64) for side in sides]
        for iteration in range(iterations):
            progress(iteration + 1)
            for group, side in enumerate(sides):
                shared = sum(
                    (strength * grams[other] for other, strength in side.partners.items()),
                    regularisation * np.eye(width),
                )
                grams[group] = _update(pool, side, sides, factors, whitened, shared, steps)
    return [factors[side.span] for side in sides]


def initial_factors(rows: int, width: int, seed: int) -> Floats32:
    uniform = np.random.default_rng(seed).random((rows, width), dtype=np.float32)
    return ((uniform - 0.5) * 0.1).astype(np.float32, copy=False)


def _update(
    pool: Executor,
    side: _Side,
    sides: Sequence[_Side],
    factors: Floats32,
    whitened: Floats32,
    shared: Floats,
    steps: int,
) -> Floats:
    """Improve one group's factors, and return their new Gram matrix.

    In the basis where the shared part of the normal matrix is the identity, a step costs a row
    nothing but its own entries, and converges sooner.
    """
    values, vectors = np.linalg.eigh(shared)
    roots = np.sqrt(np.maximum(values, values[-1] * 1e-7))
    into, back = (vectors * roots).astype(np.float32), (vectors / roots).astype(np.float32)

    def whiten(job: tuple[slice, slice]) -> None:
        span, block = job
        np.matmul(factors[span][block], back, out=whitened[span][block])

    def improve(block: slice) -> Floats:
        own = factors[side.span][block]
        rows = own @ into
        starts = side.starts[block.start : block.stop + 1]
        improve_rows(rows, starts, side.columns, side.extra, side.pull, whitened, steps)
        np.matmul(rows, back.T, out=own)
        return (own.T @ own).astype(np.float64)

    others = [sides[other] for other in side.partners]
    list(pool.map(whiten, [(other.span, block) for other in others for block in other.blocks]))
    return sum(pool.map(improve, side.blocks), np.zeros_like(shared))
