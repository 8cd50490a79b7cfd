"""All cores for our own work, and one for BLAS within each piece of it."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """BLAS's own threads would fight ours, and its rounding would depend on their number."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@contextmanager
def workers() -> Iterator[ThreadPoolExecutor]:
    """A thread for each core, for kernels that release the interpreter's lock."""
    with single_blas_thread(), ThreadPoolExecutor(cores()) as pool:
        yield pool
