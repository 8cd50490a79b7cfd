"""Tokens that last until they are revoked, and the browser sessions that tokens start."""

import time
from pathlib import Path
from typing import NamedTuple, TypedDict

from api.services.hashes import HashFile, fingerprint, new_secret
from kg.identity import local

OPERATOR = "operator"
"""The holder of a token that may do anything. Any other holder is a listener's IRI."""
SESSION_SECONDS = 30 * 24 * 3600


class Session(NamedTuple):
    holder: str
    token: str
    """The fingerprint of the token that it came from. It is good only while that token is."""


class _StoredSession(TypedDict):
    holder: str
    token: str
    ends: float


def _in_full(holder: str, base: str) -> str:
    """A listener is kept without the base, so their token outlasts a move of the store."""
    return holder if holder == OPERATOR or ":" in holder else base + holder


class Sessions:
    def __init__(self, folder: Path) -> None:
        self._file = HashFile[_StoredSession](folder / "sessions.json")

    def start(self, session: Session, base: str) -> str:
        """The secret for the browser's cookie."""
        secret, now = new_secret(), time.time()
        with self._file.editing() as sessions:
            for key in [key for key in sessions if sessions[key]["ends"] <= now]:
                del sessions[key]
            sessions[fingerprint(secret)] = {
                "holder": local(session.holder, base),
                "token": session.token,
                "ends": now + SESSION_SECONDS,
            }
        return secret

    def find(self, secret: str, base: str) -> Session | None:
        stored = self._file.read().get(fingerprint(secret))
        if stored is None or stored["ends"] <= time.time():
            return None
        return Session(_in_full(stored["holder"], base), stored["token"])

    def end(self, secret: str) -> None:
        with self._file.editing() as sessions:
            sessions.pop(fingerprint(secret), None)

    def end_all(self, holder: str, base: str) -> None:
        with self._file.editing() as sessions:
            for key in [key for key in sessions if sessions[key]["holder"] == local(holder, base)]:
                del sessions[key]


class Tokens:
    def __init__(self, folder: Path) -> None:
        self._file = HashFile[str](folder / "tokens.json")
        self._sessions = Sessions(folder)

    def holder(self, token: str, base: str) -> str | None:
        return self.holder_by_fingerprint(fingerprint(token), base)

    def holder_by_fingerprint(self, key: str, base: str) -> str | None:
        holder = self._file.read().get(key)
        return holder and _in_full(holder, base)

    def listener(self, token: str, base: str) -> str | None:
        holder = self.holder(token, base)
        return None if holder == OPERATOR else holder

    def count(self, holder: str, base: str) -> int:
        return list(self._file.read().values()).count(local(holder, base))

    def issue(self, holder: str, base: str) -> str:
        token = new_secret()
        with self._file.editing() as holders:
            holders[fingerprint(token)] = local(holder, base)
        return token

    def revoke(self, holder: str, base: str) -> int:
        """End all of the holder's tokens and sessions, and say how many tokens there were."""
        with self._file.editing() as holders:
            held = [key for key in holders if holders[key] == local(holder, base)]
            for key in held:
                del holders[key]
        self._sessions.end_all(holder, base)
        return len(held)
