"""Who may read and who may write. Listening history is personal."""

import hmac
import ipaddress
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from flask import Blueprint, Response, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from api.web.site import is_loopback, site, snapshot
from api.workflows.tokens import OPERATOR, Tokens, fingerprint

blueprint = Blueprint("access", __name__)

_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "cf-connecting-ip")
_OWN_RULES = ("static", "access.", "listenbrainz.")
_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)


def _requested_host() -> str | None:
    with suppress(ValueError):
        return urlsplit(f"//{request.headers.get('Host', '')}").hostname
    return None


def _is_our_host(host: str | None) -> bool:
    """Another site can point its own name at this machine, but not a number."""
    with suppress(ValueError):
        return bool(ipaddress.ip_address(host or ""))
    machine = socket.gethostname().lower()
    own = () if is_loopback(site().host) else (site().host, machine, f"{machine}.local")
    return host in ("localhost", urlsplit(snapshot().base).hostname, *own)


def _is_local() -> bool:
    """Whether the request surely comes from this machine and not through a proxy.

    A proxy need not say that it is one. So a store that has been moved to another address
    counts as proxied, and so does HTTP/1.0, which nginx speaks unless told otherwise.
    """
    base = urlsplit(snapshot().base)
    names = [name.lower() for name, _ in request.headers]
    return (
        all(map(is_loopback, (site().host, request.remote_addr, _requested_host(), base.hostname)))
        and base.path == "/id/"
        and request.environ["SERVER_PROTOCOL"] != "HTTP/1.0"
        and not any(name.startswith(_PROXY_HEADERS) for name in names)
    )


def _cookie() -> str:
    """Browsers share a host's cookies among its ports."""
    return f"linernotes-{request.environ['SERVER_PORT']}"


def _is_operator(token: str) -> bool:
    if not token:
        return False
    own = hmac.compare_digest(fingerprint(token), site().sign_in)
    return own or Tokens(site().store.folder).holder(token, snapshot().base) == OPERATOR


def _sent_token() -> str:
    """From `Authorization`: as Bearer, or as the password of Basic, which SPARQL clients speak."""
    given = request.authorization
    return (given and (given.token or given.password)) or ""


def signed_in() -> bool:
    if "signed_in" not in g:
        g.signed_in = _is_operator(request.cookies.get(_cookie(), ""))
    return bool(g.signed_in)


def form_key() -> str:
    """What a form must send back to show that it came from one of our pages."""
    return hmac.new(request.cookies.get(_cookie(), "").encode(), b"form", "sha256").hexdigest()


def _is_from_another_site() -> bool:
    return request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")


def require_operator() -> None:
    if _is_operator(_sent_token()):
        return
    if not signed_in():
        abort(401, "This needs the operator's token. Open the sign-in link that `serve` printed.")
    key = request.form.get("key", "").encode()
    if _is_from_another_site() or not hmac.compare_digest(key, form_key().encode()):
        abort(403, "That form did not come from this site, or it has expired. Reload the page.")


@blueprint.before_app_request
def _guard() -> None:
    if not _is_our_host(_requested_host()):
        abort(
            403, "This server does not go by that name. Give it one with `linernotes rebase URL`."
        )
    if site().public or (request.endpoint or "").startswith(_OWN_RULES):
        return
    # Another site cannot read an answer, but it could time a query. Following a link is allowed.
    is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    if _is_from_another_site() and not is_link:
        abort(403, "Other sites may not use this server unless it runs with --public.")
    if not (_is_local() or signed_in() or _is_operator(_sent_token())):
        abort(401, "This store is private. Sign in, or send the token as `Authorization: Bearer`.")


@blueprint.after_app_request
def _protect(response: Response) -> Response:
    headers = response.headers
    headers["Content-Security-Policy"] = _POLICY
    headers["X-Content-Type-Options"] = "nosniff"
    headers["Referrer-Policy"] = "same-origin"
    headers.setdefault("Cache-Control", "private, no-cache")
    if response.status_code == 401 and request.blueprint != "listenbrainz":
        headers["WWW-Authenticate"] = 'Bearer realm="linernotes"'
    if site().public:
        headers["Access-Control-Allow-Origin"] = "*"
        headers["Access-Control-Allow-Headers"] = "Accept, Content-Type, If-None-Match"
        headers["Access-Control-Allow-Methods"] = "GET, POST"
        headers["Access-Control-Expose-Headers"] = "ETag, Link"
    return response


@blueprint.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    token = request.values.get("token", "").strip()
    if not token:
        return render_template("sign_in.html")
    if not _is_operator(token):
        abort(
            401,
            "That token is wrong or out of date. `serve` prints a new link each time it starts.",
        )
    response = redirect(url_for("pages.home"), 303)
    base = urlsplit(snapshot().base)
    response.set_cookie(
        _cookie(),
        token,
        max_age=30 * 24 * 3600,
        path=request.script_root or "/",
        secure=base.scheme == "https" and not is_loopback(_requested_host()),
        httponly=True,
        samesite="Lax",
    )
    return response


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    require_operator()
    response = redirect(url_for("pages.home"), 303)
    response.delete_cookie(_cookie(), path=request.script_root or "/")
    return response
