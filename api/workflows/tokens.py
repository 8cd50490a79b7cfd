"""Tokens, kept as hashes in a file beside the graph and never in it."""

import fcntl
import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kg.files import replacing
from kg.identity import local

OPERATOR = "operator"
"""The holder of a token that may do anything. Any other holder is a listener's IRI."""


def new_token() -> str:
    return secrets.token_hex(24)


def fingerprint(token: str) -> str:
    """A plain hash is enough: a token is 192 random bits, not a password."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "tokens.json"

    def _holders(self) -> dict[str, str]:
        return json.loads(self._file.read_bytes()) if self._file.exists() else {}

    def holder(self, token: str, base: str) -> str | None:
        """A listener is kept without the base, so their token outlasts a move of the store."""
        holder = self._holders().get(fingerprint(token))
        return base + holder if holder and holder != OPERATOR and ":" not in holder else holder

    @contextmanager
    def _editing(self) -> Iterator[dict[str, str]]:
        with self._file.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            holders = self._holders()
            yield holders
            with replacing(self._file) as file:
                file.write(json.dumps(holders).encode())

    def issue(self, holder: str, base: str) -> str:
        token = new_token()
        with self._editing() as holders:
            holders[fingerprint(token)] = local(holder, base)
        return token

    def revoke(self, holder: str, base: str) -> int:
        with self._editing() as holders:
            held = [key for key in holders if holders[key] == local(holder, base)]
            for key in held:
                del holders[key]
        return len(held)
