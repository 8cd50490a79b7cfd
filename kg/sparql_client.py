"""HTTP to a SPARQL server, with time-outs, bounded retries, and errors that hold no secret."""

import base64
import http.client
import io
import json
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit
from urllib.response import addinfourl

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


class StatusError(RemoteError):
    """The server answered, with a status that is no success."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def user_agent(contact: str = "") -> str:
    about = f"music recommender; {contact}" if contact else "music recommender"
    return f"linernotes/{version('linernotes')} ({about})"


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


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would turn a POST into a GET, and could carry credentials elsewhere."""

    def redirect_request(self, *arguments: Any, **options: Any) -> None:
        return None


class _Challenges(urllib.request.BaseHandler):
    """Answers a Digest or Basic challenge. Any other is a refusal, where urllib's would raise."""

    def __init__(self, address: str, user: str, password: str) -> None:
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, address, user, password)
        self._schemes = (
            urllib.request.HTTPDigestAuthHandler(passwords),
            urllib.request.HTTPBasicAuthHandler(passwords),
        )

    def http_error_401(self, *refusal: Any) -> Any:
        for scheme in self._schemes:
            scheme.add_parent(self.parent)
            with suppress(ValueError):
                if answer := scheme.http_error_401(*refusal):
                    return answer
        return None


_asking: ContextVar["Client"] = ContextVar("asking")


class _ThroughClient(urllib.request.OpenerDirector):
    """Hands the request of a `Client.select` back to that client, and opens any other as usual.

    SPARQLWrapper sends by `urlopen`, so the installed opener is the one public way to give it
    retries, credentials for one server only, and no redirects. This one holds none of those.
    """

    def open(self, fullurl: Any, *arguments: Any, **options: Any) -> Any:
        if client := _asking.get(None):
            headers, body = client.send(fullurl)
            return addinfourl(io.BytesIO(body), headers, client.endpoint)
        return urllib.request.build_opener().open(fullurl, *arguments, **options)


def asked_pause(asked: str | None) -> float | None:
    """What Retry-After asks, in seconds or as a date."""
    with suppress(ValueError, TypeError):
        if asked and asked.isdecimal():
            return int(asked)
        return max(0, (parsedate_to_datetime(asked or "") - datetime.now(UTC)).total_seconds())
    return None


def _pause(asked: str | None, attempt: int) -> float:
    """What was asked for, or else a pause that doubles."""
    pause = asked_pause(asked)
    return float(FIRST_PAUSE * 2**attempt) if pause is None else pause


class Client:
    def __init__(
        self,
        endpoint: str,
        timeout: float,
        notify: Callable[[str], None],
        agent: str = "",
        credentials: tuple[str, str] | None = None,
        token: str = "",
    ) -> None:
        """`credentials` are sent when the server asks for them, and a Bearer `token` always."""
        if not all("!" <= character <= "~" for character in token):
            raise UserError("LINERNOTES_TOKEN must be the token alone, in ASCII with no spaces.")
        self._token = token
        self.endpoint, self.timeout = checked_address(endpoint), timeout
        self._notify, self._agent, self._credentials = notify, agent or user_agent(), credentials

    def _opener(self, address: str) -> urllib.request.OpenerDirector:
        challenges = [_Challenges(address, *self._credentials)] if self._credentials else []
        return urllib.request.build_opener(NoRedirects, *challenges)

    def send(
        self, request: urllib.request.Request, timeout: float | None = None
    ) -> tuple[http.client.HTTPMessage, bytes]:
        """Only for requests that can be repeated without harm."""
        request.add_header("User-Agent", self._agent)
        where = request.full_url.partition("?")[0]
        for attempt in range(ATTEMPTS):
            asked, status = None, None
            request.remove_header("Authorization")
            if self._token:
                request.add_unredirected_header("Authorization", f"Bearer {self._token}")
            try:
                with self._opener(where).open(request, timeout=timeout or self.timeout) as response:
                    return response.headers, response.read()
            except urllib.error.HTTPError as error:
                status = error.code
                # Wikidata asks for a minute's wait where it names no other.
                cause, asked = self._describe(error), "60" if error.code == 429 else None
                asked = error.headers.get("Retry-After", asked) if error.headers else asked
                if error.code not in _PASSING:
                    break
            except (OSError, ValueError, http.client.HTTPException) as error:
                reason = self._without_secrets(str(getattr(error, "reason", error)))
                cause = f"no answer ({reason}). Check that it is running"
            pause = _pause(asked, attempt)
            if attempt + 1 == ATTEMPTS or pause > LONGEST_WAIT:
                break
            self._notify(f"Waiting for {where}: {pause:.0f} s")
            time.sleep(pause)
        message = f"{where}: {cause}."
        raise StatusError(message, status) if status else RemoteError(message)

    def _without_secrets(self, text: str) -> str:
        """A server may repeat what it was sent."""
        secrets = [self._token]
        if self._credentials:
            secrets += [base64.b64encode(":".join(self._credentials).encode()).decode()]
            secrets += self._credentials
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            text = text.replace(secret, "…")
        return text

    def _describe(self, error: urllib.error.HTTPError) -> str:
        if error.code in (401, 403):
            by_password = "LINERNOTES_USER and LINERNOTES_PASSWORD, or set LINERNOTES_TOKEN"
            remedy = "LINERNOTES_TOKEN" if self._token else by_password
            return f"access refused ({error.code}). Check {remedy}"
        if error.code < 400:
            moved = error.headers.get("Location", "").partition("?")[0]
            return f"it has moved. Use {self._without_secrets(moved)}"
        detail = ""
        with suppress(OSError, AttributeError, http.client.HTTPException):
            detail = self._without_secrets(error.read(20_000).decode(errors="replace"))
        return f"status {error.code} ({' '.join(detail.split())[:200]})"

    def select(self, query: str, *, whole: bool = True) -> list[Binding]:
        """The rows, as SPARQL's JSON has them. Unless `whole`, the caller checks for a cut."""
        wrapper = SPARQLWrapper(self.endpoint, returnFormat=JSON)
        wrapper.setMethod(POST)
        wrapper.setOnlyConneg(True)
        wrapper.setQuery(query)
        urllib.request.install_opener(_ThroughClient())
        asking = _asking.set(self)
        try:
            result = wrapper.query()
        finally:
            _asking.reset(asking)
        try:
            rows: list[Binding] = json.load(result.response)["results"]["bindings"]
        except (ValueError, KeyError, TypeError):
            raise RemoteError(
                f"{self.endpoint} did not answer with whole SPARQL results. Is it a query endpoint?"
            ) from None
        if whole and {"x-sparql-maxrows", "x-sql-state"} & set(map(str.lower, result.info())):
            raise CutResultError(f"{self.endpoint} cut a result short. Raise its limit on rows.")
        return rows
