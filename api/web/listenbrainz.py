"""The two calls of the ListenBrainz API that scrobblers need."""

from typing import Any

from flask import Blueprint, abort, request

from api.services.scrobble import listens_to_keep, sender, submit
from api.web.site import site

blueprint = Blueprint("listenbrainz", __name__, url_prefix="/1")
MAX_BYTES = 10_240_000


def _token() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "token" else ""


@blueprint.get("/validate-token")
def validate_token() -> dict[str, Any]:
    token = _token() or request.args.get("token")
    if not token:
        abort(400, "Send the token as `Authorization: Token ...`.")
    if listener := sender(site().store, token):
        name = listener.name or listener.iri.rpartition("/")[2]
        return {"code": 200, "message": "The token is valid.", "valid": True, "user_name": name}
    return {"code": 200, "message": "The token is not valid.", "valid": False}


@blueprint.post("/submit-listens")
def submit_listens() -> dict[str, str]:
    """Takes no snapshot and no lock, so it is answered at once whatever else is running."""
    listener = sender(site().store, _token())
    if listener is None:
        abort(401, "Send a listener's token as `Authorization: Token ...`. See `linernotes token`.")
    request.max_content_length = MAX_BYTES
    if listens := listens_to_keep(request.get_data(), listener):
        submit(site().store, _token(), listens)
    return {"status": "ok"}
