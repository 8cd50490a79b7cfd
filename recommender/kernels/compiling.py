"""How the kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(*fast_math: str) -> Callable[[Function], Function]:
    """The machine code is kept for the next process, if there is a folder that may be written."""
    options = {"nogil": True, "error_model": "numpy", "fastmath": set(fast_math) or False}

    def compile_lazily(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # Numba found no such folder, beside the source or in the user's home.
            return cast(Function, numba.njit(**options)(function))

    return compile_lazily


def inlined(function: Function) -> Function:
    """For inner loops, where a call would count references to each array, atomically."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
