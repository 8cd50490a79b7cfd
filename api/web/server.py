"""Runs the application on waitress."""

import logging
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from waitress.server import create_server

from api.web.app import create_app
from api.web.limits import MAX_UPLOAD_BYTES, Limits
from api.web.pool import QueryPool
from api.web.site import Site, is_loopback, public_root
from api.workflows.models import artist_model, playlist_model
from api.workflows.tokens import fingerprint, new_token
from kg.errors import NotTrainedError, UserError
from kg.names import name_index
from kg.store.interface import Store


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise UserError(
            f"Cannot listen on {host}:{port} ({cause}). Try another --port or --host."
        ) from None


def _warm_up(store: Store) -> None:
    """Load what the first visitor would otherwise wait for."""
    with store.read() as snapshot, suppress(NotTrainedError):
        artist_model(snapshot)
        name_index(snapshot)
        playlist_model(snapshot)


def serve(
    store: Store, host: str, port: int, public: bool, limits: Limits, tell: Callable[[str], None]
) -> None:
    with store.read() as snapshot:
        address = public_root(snapshot.base)
    listener, token = _listen(host, port), new_token()
    name = "localhost" if is_loopback(host) or host in ("0.0.0.0", "::") else host
    name = f"[{name}]" if ":" in name else name
    here = f"http://{name}:{listener.getsockname()[1]}{urlsplit(address).path}"
    pool = QueryPool(str(store.folder), limits)
    server = create_server(
        create_app(Site(store, pool, host, public, fingerprint(token))),
        sockets=[listener],
        threads=2 * limits.workers + 8,
        max_request_body_size=MAX_UPLOAD_BYTES,
        # We never believe these headers, but we must see them to know that there is a proxy.
        clear_untrusted_proxy_headers=False,
        ident="linernotes",
    )
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    tell(f"Serving {here} (SPARQL at {here}sparql). Ctrl-C stops it.")
    tell(f"Sign in, to rate and tag: {here}sign-in?token={token}")
    if not is_loopback(urlsplit(address).hostname):
        tell(f"Or at its public address: {address}sign-in?token={token}")
    elif address != here:
        tell(
            f"The store's IRIs point at {address}. `linernotes rebase {here}` would move them here."
        )
    if public:
        tell("--public: anyone who can reach this address can read all listening history.")
    # A thread back from the store would otherwise wait up to 5 ms for its turn, many times a page.
    sys.setswitchinterval(0.0005)
    pool.warm_up()
    threading.Thread(target=_warm_up, args=[store], daemon=True).start()
    try:
        server.run()
    finally:
        pool.close()
