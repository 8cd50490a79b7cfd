"""Who a request is from, by the token or the session cookie that it carries."""

import hmac

from flask import g, request

from api.services.accounts import OPERATOR, Sessions, Tokens
from api.services.hashes import fingerprint
from api.web.site import site, store_base


def cookie_name() -> str:
    """Browsers share a host's cookies among its ports."""
    return f"linernotes-{request.environ['SERVER_PORT']}"


def session_secret() -> str:
    return request.cookies.get(cookie_name(), "")


def carries_credential() -> bool:
    """Good or bad."""
    return bool(request.headers.get("Authorization") or session_secret())


def holder_of(token_fingerprint: str) -> str | None:
    if hmac.compare_digest(token_fingerprint, site().token):
        return OPERATOR
    return Tokens(site().store.folder).holder_by_fingerprint(token_fingerprint, store_base())


def sent_operators_token() -> bool:
    """In `Authorization`: as Bearer, or as the password of Basic, which SPARQL clients speak."""
    given = request.authorization
    token = given and (given.token or given.password)
    return holder_of(fingerprint(token)) == OPERATOR if token else False


def _session_holder() -> str | None:
    if not session_secret():
        return None
    session = Sessions(site().store.folder).find(session_secret(), store_base())
    return session.holder if session and holder_of(session.token) == session.holder else None


def signed_in() -> bool:
    if "session_holder" not in g:
        g.session_holder = _session_holder()
    return bool(g.session_holder == OPERATOR)


def form_key() -> str:
    """What a form must send back to show that it came from one of our pages."""
    return hmac.new(session_secret().encode(), b"form", "sha256").hexdigest()
