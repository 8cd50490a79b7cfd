"""HTTP to a SPARQL server, with time-outs, bounded retries, and errors that hold no secret."""

import http.client
import json
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from SPARQLWrapper import JSON, POST, SPARQLWrapper

from kg.errors import RemoteError, UserError

ATTEMPTS = 4
FIRST_PAUSE = 0.5
LONGEST_WAIT = 300
"""Seconds. A server that asks for more is given up on."""
_PASSING = 429, 502, 503, 504

Binding = dict[str, dict[str, str]]


class CutResultError(RemoteError):
    """The server said that it did not send the whole result."""


def user_agent(contact: str = "") -> str:
    return f"linernotes/{version('linernotes')} (music recommender{'; ' * bool(contact)}{contact})"


def checked_address(address: str) -> str:
    """The address is never repeated in this error, in case it holds a password."""
    with suppress(ValueError):
        parts = urlsplit(address)
        plain = address.isascii() and address.isprintable() and " " not in address
        if (
            plain
            and parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and "@" not in parts.netloc
        ):
            return address
    raise UserError(
        "A server's address must start with http:// or https://, and hold no user or password. "
        "Put those in LINERNOTES_USER and LINERNOTES_PASSWORD."
    )


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would turn a POST into a GET, and could carry credentials elsewhere."""

    def redirect_request(self, *arguments: Any, **options: Any) -> None:
        return None


def _pause(asked: str | None, attempt: int) -> float:
    """What Retry-After asks, in seconds or as a date; or else a pause that doubles."""
    with suppress(ValueError, TypeError):
        if asked and asked.isdecimal():
            return int(asked)
        return max(0, (parsedate_to_datetime(asked or "") - datetime.now(UTC)).total_seconds())
    return float(FIRST_PAUSE * 2**attempt)


class Client:
    def __init__(
        self,
        endpoint: str,
        timeout: float,
        notify: Callable[[str], None],
        agent: str = "",
        credentials: tuple[str, str] | None = None,
    ) -> None:
        self.endpoint, self.timeout = checked_address(endpoint), timeout
        self._notify, self._agent, self._credentials = notify, agent or user_agent(), credentials

    def _opener(self, address: str) -> urllib.request.OpenerDirector:
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        if self._credentials:
            passwords.add_password(None, address, *self._credentials)
        handlers = urllib.request.HTTPDigestAuthHandler, urllib.request.HTTPBasicAuthHandler
        return urllib.request.build_opener(
            _NoRedirects, *(handler(passwords) for handler in handlers)
        )

    def send(
        self, request: urllib.request.Request, timeout: float | None = None
    ) -> tuple[http.client.HTTPMessage, bytes]:
        """Only for requests that can be repeated without harm. Deleting what is gone succeeds."""
        request.add_header("User-Agent", self._agent)
        where = request.full_url.partition("?")[0]
        for attempt in range(ATTEMPTS):
            asked = None
            try:
                with self._opener(where).open(request, timeout=timeout or self.timeout) as response:
                    return response.headers, response.read()
            except urllib.error.HTTPError as error:
                if (error.code, request.get_method()) == (404, "DELETE"):
                    return http.client.HTTPMessage(), b""
                # Wikidata asks for a minute's wait where it names no other.
                cause, asked = self._describe(error), "60" if error.code == 429 else None
                asked = error.headers.get("Retry-After", asked) if error.headers else asked
                if error.code not in _PASSING:
                    break
            except (OSError, ValueError, http.client.HTTPException) as error:
                cause = f"no answer ({getattr(error, 'reason', error)}). Check that it is running"
            request.remove_header("Authorization")
            pause = _pause(asked, attempt)
            if attempt + 1 == ATTEMPTS or pause > LONGEST_WAIT:
                break
            self._notify(f"Waiting for {where}: {pause:.0f} s")
            time.sleep(pause)
        raise RemoteError(f"{where}: {cause}.")

    def _describe(self, error: urllib.error.HTTPError) -> str:
        if error.code in (401, 403):
            return f"access refused ({error.code}). Check LINERNOTES_USER and LINERNOTES_PASSWORD"
        if error.code < 400:
            return f"it has moved. Use {error.headers.get('Location', '').partition('?')[0]}"
        detail = ""
        with suppress(OSError, AttributeError, http.client.HTTPException):
            detail = " ".join(error.read(4000).decode(errors="replace").split())
        for secret in filter(None, reversed(self._credentials or ())):
            detail = detail.replace(secret, "…")
        return f"status {error.code} ({detail[:200]})"

    def select(self, query: str, *, whole: bool = True) -> list[Binding]:
        """The rows, as SPARQL's JSON has them. Unless `whole`, the caller checks for a cut."""
        wrapper = SPARQLWrapper(self.endpoint, returnFormat=JSON)
        wrapper.setMethod(POST)
        wrapper.setOnlyConneg(True)
        wrapper.setQuery(query)
        # Its own way of sending has no retries, and keeps credentials in a process-wide opener.
        headers, body = self.send(wrapper._createRequest())
        try:
            rows: list[Binding] = json.loads(body)["results"]["bindings"]
        except (ValueError, KeyError, TypeError):
            raise RemoteError(
                f"{self.endpoint} did not answer with whole SPARQL results. Is it a query endpoint?"
            ) from None
        if whole and ("X-SPARQL-MaxRows" in headers or "X-SQL-State" in headers):
            raise CutResultError(f"{self.endpoint} cut a result short. Raise its limit on rows.")
        return rows
