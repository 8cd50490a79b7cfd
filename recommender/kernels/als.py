"""The inner loop of alternating least squares."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from recommender.arrays import Floats32, Indices

_FAST = {"reassoc", "contract", "nsz"}
"""Lets sums be vectorised, but keeps the comparisons that guard against zero and overflow."""


@njit(nogil=True, cache=True, fastmath=_FAST, error_model="numpy")  # type: ignore[untyped-decorator]
def improve_rows(
    rows: Floats32,
    starts: Indices,
    columns: NDArray[np.int32],
    extra: Floats32,
    pull: Floats32,
    fixed: Floats32,
    steps: int,
) -> None:
    """Move each row x towards the solution of (I + Σ extra f fᵀ) x = Σ pull f, in place.

    The sums run over the row's entries, and f is the entry's row of `fixed`. The factors are
    whitened, so the part of the normal matrix that all rows share is the identity. Each row
    takes `steps` steps of conjugate gradient from where it is.
    """
    width = rows.shape[1]
    residual = np.empty(width, np.float32)
    direction = np.empty(width, np.float32)
    product = np.empty(width, np.float32)
    for row in range(rows.shape[0]):
        x = rows[row]
        first, last = starts[row], starts[row + 1]
        if first == last:
            x[:] = 0
            continue
        for d in range(width):
            residual[d] = -x[d]
        for entry in range(first, last):
            f = fixed[columns[entry]]
            dot = np.float32(0)
            for d in range(width):
                dot += f[d] * x[d]
            scale = pull[entry] - extra[entry] * dot
            for d in range(width):
                residual[d] += scale * f[d]
        size = np.float32(0)
        for d in range(width):
            direction[d] = residual[d]
            size += residual[d] * residual[d]
        for _ in range(steps):
            if not size > 1e-24:
                break
            product[:] = direction
            for entry in range(first, last):
                f = fixed[columns[entry]]
                dot = np.float32(0)
                for d in range(width):
                    dot += f[d] * direction[d]
                scale = extra[entry] * dot
                for d in range(width):
                    product[d] += scale * f[d]
            curvature = np.float32(0)
            for d in range(width):
                curvature += direction[d] * product[d]
            stride = size / curvature
            left = np.float32(0)
            for d in range(width):
                x[d] += stride * direction[d]
                residual[d] -= stride * product[d]
                left += residual[d] * residual[d]
            for d in range(width):
                direction[d] = residual[d] + left / size * direction[d]
            size = left
