"""What every request works with: the server's settings, one snapshot, and addresses."""

import ipaddress
import re
from contextlib import ExitStack
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from flask import current_app, g, request

from api.web.pool import QueryPool
from kg.store.interface import Snapshot, Store

_PLAIN_PATH = re.compile(r"[\w-]+(?:/[\w-]+)*", re.ASCII)


@dataclass(frozen=True)
class Site:
    store: Store
    pool: QueryPool
    host: str
    """The address that the server is bound to."""
    public: bool
    sign_in: str
    """The hash of the token in this server's sign-in link."""


def site() -> Site:
    found: Site = current_app.extensions["site"]
    return found


def snapshot() -> Snapshot:
    """The same state of the store throughout a request, so nobody sees half of two runs."""
    if "snapshot" not in g:
        g.leases = ExitStack()
        g.snapshot = g.leases.enter_context(site().store.read())
    found: Snapshot = g.snapshot
    return found


def release_snapshot(error: BaseException | None = None) -> None:
    if g.pop("snapshot", None):
        g.pop("leases").close()


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def public_root(base: str) -> str:
    return base.removesuffix("id/")


def root() -> str:
    """The home page's full address: the store's own, or on loopback the one in use."""
    address = public_root(snapshot().base)
    parts = urlsplit(address)
    return request.url_root if is_loopback(parts.hostname) and parts.path == "/" else address


def href(iri: str, **query: str | int) -> str:
    """Where this server shows a thing. Always a path of ours, whatever the IRI's scheme."""
    path = iri.removeprefix(snapshot().base)
    if path != iri and _PLAIN_PATH.fullmatch(path):
        return f"{request.script_root}/id/{path}" + (f"?{urlencode(query)}" if query else "")
    return f"{request.script_root}/describe?{urlencode({'iri': iri, **query})}"
