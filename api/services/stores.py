"""Which store a command works on."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from platformdirs import user_data_path

from kg.store.embedded import EmbeddedStore
from kg.store.interface import Store

Progress: TypeAlias = Callable[[str], None]
"""Told what is happening now, as "Step" or "Step: detail"."""


def quiet(message: str) -> None:
    """Progress that nobody watches."""


def default_location() -> str:
    return os.environ.get("LINERNOTES_STORE") or str(user_data_path("linernotes") / "store")


def open_store(location: str | None, progress: Progress = quiet) -> Store:
    location = location or default_location()
    if "://" not in location:
        return EmbeddedStore(Path(location).expanduser().absolute(), progress)
    from kg.store.remote import RemoteStore

    return RemoteStore(location, user_data_path("linernotes") / "remote", progress)
