"""Secrets, kept as hashes in files beside the graph and never in it."""

import fcntl
import hashlib
import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from kg.files import replacing

Entry = TypeVar("Entry")
_parsed: Callable[[bytes], dict[str, Any]] = lru_cache(maxsize=8)(json.loads)


def new_secret() -> str:
    return secrets.token_hex(24)


def fingerprint(secret: str) -> str:
    """A plain hash is enough: a secret is at least 122 random bits, not a password."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class HashFile(Generic[Entry]):
    """An entry under each secret's fingerprint. Several processes may edit it."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def read(self) -> dict[str, Entry]:
        """Not to be changed: see `editing`."""
        return _parsed(self._content())

    def _content(self) -> bytes:
        return self._file.read_bytes() if self._file.exists() else b"{}"

    @contextmanager
    def editing(self) -> Iterator[dict[str, Entry]]:
        with self._file.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            entries = json.loads(self._content())
            yield entries
            with replacing(self._file) as file:
                file.write(json.dumps(entries).encode())
