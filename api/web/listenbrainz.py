"""The two calls of the ListenBrainz API that scrobblers need."""

import json
import time
from typing import Any

from flask import Blueprint, abort, request

from api.services.scrobble import sender, submit
from api.web.site import site, snapshot
from kg.formats.listenbrainz import listen_of
from kg.formats.records import Listen, Ref
from kg.identity import absolute
from kg.names import label_of

blueprint = Blueprint("listenbrainz", __name__, url_prefix="/1")
MAX_LISTENS = 1000
MAX_BYTES = 10_240_000
MAX_LISTEN_BYTES = 10_240


def _token() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "token" else ""


@blueprint.get("/validate-token")
def validate_token() -> dict[str, Any]:
    token = _token() or request.args.get("token")
    if not token:
        abort(400, "Send the token as `Authorization: Token ...`.")
    if listener := sender(site().store, token):
        name = label_of(snapshot(), absolute(listener.iri, snapshot().base))
        return {"code": 200, "message": "The token is valid.", "valid": True, "user_name": name}
    return {"code": 200, "message": "The token is not valid.", "valid": False}


def _listen(number: int, row: Any, listener: Ref, dated: bool) -> Listen:
    try:
        if len(json.dumps(row, ensure_ascii=False)) > MAX_LISTEN_BYTES:
            raise ValueError(f"it is over {MAX_LISTEN_BYTES:,} bytes")
        listen = listen_of(row, listener)
        if dated != ("listened_at" in row):
            raise ValueError("`listened_at` must be given, except for playing_now")
        if dated and not (listen.time and listen.time.timestamp() < time.time() + 86_400):
            raise ValueError("`listened_at` must be a time in the past, in seconds since 1970")
    except ValueError as error:
        abort(400, f"Listen {number}: {error}. Nothing was saved.")
    return listen


@blueprint.post("/submit-listens")
def submit_listens() -> dict[str, str]:
    listener = sender(site().store, _token())
    if listener is None:
        abort(401, "Send a listener's token as `Authorization: Token ...`. See `linernotes token`.")
    request.max_content_length = MAX_BYTES
    try:
        body = json.loads(request.get_data())
    except (ValueError, RecursionError):
        abort(400, "The body is not JSON.")
    kind, rows = (
        body.get(key) if isinstance(body, dict) else None for key in ("listen_type", "payload")
    )
    if kind not in ("single", "import", "playing_now") or not isinstance(rows, list):
        abort(400, "Send `listen_type` (single, import or playing_now) and a `payload` list.")
    if not 1 <= len(rows) <= (most := MAX_LISTENS if kind == "import" else 1):
        abort(400, f"A payload of type {kind} holds at least one listen and at most {most}.")
    dated = kind != "playing_now"
    listens = [_listen(number, row, listener, dated) for number, row in enumerate(rows, start=1)]
    if dated:
        submit(site().store, _token(), listens)
    return {"status": "ok"}
