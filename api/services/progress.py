"""How long work says what it is doing."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str], None]
"""Told what is happening now, as "Step" or "Step: detail"."""


def quiet(message: str) -> None:
    """Progress that nobody watches."""
