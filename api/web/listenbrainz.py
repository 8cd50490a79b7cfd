"""The calls of the ListenBrainz API that scrobblers need."""

import re
from typing import Any

from flask import Blueprint, abort, request

from api.services.accounts import Scope
from api.services.scrobble import (
    MAX_LISTENS,
    is_called,
    listens_to_keep,
    own_listens,
    sender,
    submit,
    user_name,
)
from api.web.site import site

blueprint = Blueprint("listenbrainz", __name__, url_prefix="/1")
MAX_BYTES = 10_240_000
USUAL_COUNT = 25


def _token() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "token" else ""


@blueprint.get("/validate-token")
def validate_token() -> dict[str, Any]:
    token = _token() or request.args.get("token")
    if not token:
        abort(400, "Send the token as `Authorization: Token ...`.")
    if listener := sender(site().store, token):
        name = user_name(listener)
        return {"code": 200, "message": "The token is valid.", "valid": True, "user_name": name}
    return {"code": 200, "message": "The token is not valid.", "valid": False}


@blueprint.post("/submit-listens")
def submit_listens() -> dict[str, str]:
    """Takes no snapshot and no lock, so it is answered at once whatever else is running."""
    listener = sender(site().store, _token())
    if listener is None:
        if sender(site().store, _token(), Scope.READ):
            abort(401, "That token only reads. Issue one that sends listens.")
        abort(401, "Send a listener's token as `Authorization: Token ...`. See `linernotes token`.")
    request.max_content_length = MAX_BYTES
    if listens := listens_to_keep(request.get_data(), listener):
        submit(site().store, _token(), listens)
    return {"status": "ok"}


def _whole_number(name: str) -> int | None:
    text = request.args.get(name)
    if text is not None and not re.fullmatch("[0-9]{1,18}", text):
        abort(400, f"`{name}` must be a whole number.")
    return None if text is None else int(text)


@blueprint.get("/user/<path:name>/listens")
def listens(name: str) -> dict[str, Any]:
    """Only those of the token's own listener. Any other name is unknown, whoever has it."""
    store = site().store
    listener = sender(store, _token()) or sender(store, _token(), Scope.READ)
    if listener is None:
        abort(401, "Send a listener's token as `Authorization: Token ...`. See `linernotes token`.")
    if not is_called(listener, name):
        abort(404, f'This token reads only the listens of "{user_name(listener)}".')
    count, after, before = map(_whole_number, ("count", "min_ts", "max_ts"))
    count = USUAL_COUNT if count is None else min(count, MAX_LISTENS)
    return {"payload": own_listens(store, listener, count, after, before)}
