"""Signing in and out. A cookie names a session that the server can end, and is never a token."""

from urllib.parse import urlsplit

from flask import Blueprint, abort, make_response, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from api.services.accounts import OPERATOR, SESSION_SECONDS, Session, Sessions
from api.services.hashes import fingerprint
from api.web.access import requested_host, require_writer
from api.web.credentials import cookie_name, holder_of, session_secret, signed_in
from api.web.site import is_loopback, site, store_base

blueprint = Blueprint("access", __name__)
_REFUSAL = (
    "That token is wrong, or that link has been used. Paste the token from the `curl` line that "
    "`serve` printed, or one from `linernotes token --operator`."
)


def _home() -> Response:
    return redirect(url_for("pages.home"), 303)


def _is_opened_by_a_person() -> bool:
    """Previews, scanners and browsers that load ahead fetch links too, and must not use one up."""
    return (
        request.method == "GET"
        and request.headers.get("Sec-Fetch-User") == "?1"
        and not {"Sec-Purpose", "Purpose"} & set(request.headers.keys())
    )


def _is_over_tls() -> bool:
    """The server speaks plain HTTP, so this is about a proxy in front of it."""
    base = urlsplit(store_base())
    is_public_name = requested_host() == base.hostname and not is_loopback(base.hostname)
    return (request.origin or "").startswith("https:") or (
        base.scheme == "https" and is_public_name
    )


def _start_session(token_fingerprint: str) -> Response:
    sessions, response = Sessions(site().store.folder), _home()
    if session_secret():
        sessions.end(session_secret())
    response.set_cookie(
        cookie_name(),
        sessions.start(Session(OPERATOR, token_fingerprint), store_base()),
        max_age=SESSION_SECONDS,
        path=request.script_root or "/",
        secure=_is_over_tls(),
        httponly=True,
        samesite="Lax",
    )
    return response


@blueprint.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> Response:
    """Only the one-time link may have its secret in the address. Tokens come from the form."""
    is_form = request.method == "POST"
    secret = (request.form if is_form else request.args).get("token", "").strip()
    if not secret:
        return make_response(render_template("sign_in.html"))
    if is_form and holder_of(fingerprint(secret)).is_operator:
        return _start_session(fingerprint(secret))
    if is_form or _is_opened_by_a_person():
        if site().link.use(secret):
            return _start_session(site().token)
    elif site().link.is_good(secret):
        page = render_template("sign_in.html", link=secret)
        return make_response(page, {"Cache-Control": "no-store"})
    if is_form or not signed_in():
        abort(401, _REFUSAL)
    return _home()


@blueprint.post("/sign-out")
def sign_out() -> Response:
    if signed_in():
        require_writer()
        Sessions(site().store.folder).end(session_secret())
    response = _home()
    if session_secret():
        response.delete_cookie(cookie_name(), path=request.script_root or "/")
    return response
