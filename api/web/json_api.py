"""Recommend, predict, compose and rate, as JSON. openapi.json describes it."""

import json
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, request

from api.services import feedback
from api.services.ask_models import predict_rating
from api.services.compose import playable_composition
from api.services.find import find_exact_listener, find_playlist
from api.services.liked import MAX_LIKED, fan_list, liked_artists
from api.services.recommend import ListKind, list_for
from api.services.runs import last_run, published_length
from api.services.shelf import Need, Shelf
from api.services.stores import libraries_of
from api.views.errors import NotTrainedError
from api.views.explained_lists import list_json, prediction_json
from api.views.mixes import composed_listing
from api.views.names import notes_json
from api.views.playlist_files import FORMATS
from api.web.access import require_owner, require_writer
from api.web.downloads import download, need_for
from api.web.site import finder, release_snapshot, root, site, snapshot

blueprint = Blueprint("api", __name__, url_prefix="/api")
MAX_ITEMS = 1000
MAX_BODY_BYTES = 10_000
_REPEATABLE = ("api.recommend", "like"), ("api.compose", "map")


@blueprint.before_request
def _refuse_repeats() -> None:
    """Of two values for a parameter that takes one, neither is dropped in silence."""
    for name, values in request.args.lists():
        if len(set(values)) > 1 and (request.endpoint, name) not in _REPEATABLE:
            abort(400, f"Give `{name}` once.")


def _count() -> int:
    run = last_run(snapshot())
    text = request.args.get("n", str(published_length(run) if run else 15))
    if not (text.isascii() and text.isdecimal() and len(text) < 9 and 1 <= int(text) <= MAX_ITEMS):
        abort(400, f"`n` must be a whole number from 1 to {MAX_ITEMS}.")
    return int(text)


def _choice(name: str, *allowed: str) -> str:
    value = request.args.get(name, allowed[0])
    if value not in allowed:
        abort(400, f"`{name}` must be one of {', '.join(allowed)}.")
    return value


def _text(given: Any, field: str) -> str:
    if not isinstance(given.get(field), str):
        abort(400, f"Give `{field}`: a label or an IRI, as text.")
    return str(given[field])


def _with_names(answer: dict[str, Any]) -> dict[str, Any]:
    return answer | notes_json(finder().notes)


@blueprint.get("/recommend")
def recommend() -> dict[str, Any]:
    state, liked = snapshot(), request.args.getlist("like")
    kind, count = ListKind(_choice("kind", "artists", "tracks", "playlists")), _count()
    if not liked:
        listener = finder().listener(_text(request.args, "user"))
        return _with_names(list_json(state, list_for(state, kind, listener, count)))
    if "user" in request.args or len(liked) > MAX_LIKED:
        abort(400, f"Give either `user`, or `like` up to {MAX_LIKED} times.")
    fan = fan_list(finder(), liked_artists(finder(), liked, kind), kind, count)
    return _with_names(list_json(state, fan.results, personal=False))


@blueprint.get("/predict")
def predict() -> dict[str, Any]:
    listener = finder().listener(_text(request.args, "user"))
    item = finder().playlist(_text(request.args, "playlist"))
    attribute = request.args.get("attribute", "overall")
    scored, scale = predict_rating(snapshot(), listener, item, attribute)
    return _with_names(prediction_json(snapshot(), listener, scored, attribute, scale))


@blueprint.get("/compose")
def compose() -> dict[str, Any] | Response:
    state, given, format = snapshot(), request.args, _choice("format", "json", *FORMATS)
    is_personal = "user" in given or "like" not in given
    listener = finder().listener(_text(given, "user")) if is_personal else None
    playlist = finder().playlist(given["like"]) if "like" in given else None
    need = need_for(format)
    shelf = (
        Shelf(state, libraries_of(site().store), listener, need) if need is Need.BY_PATH else None
    )
    results, title, paths, _ = playable_composition(state, listener, playlist, _count(), shelf)
    if format == "json":
        return _with_names(list_json(state, results, personal=listener is not None))
    return download(composed_listing(title, results, paths, shelf), format, listener)


def _number(name: str, value: object) -> Decimal:
    if not isinstance(value, int | float) or isinstance(value, bool) or not abs(value) < 1e9:
        abort(400, f"`{name}` must be a number.")
    return Decimal(str(value))


@blueprint.post("/rate")
def rate() -> dict[str, Any]:
    """Answers with the listener's playlists as they now stand, or null before the first run."""
    request.max_content_length = MAX_BODY_BYTES
    require_writer()
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        abort(400, "Send a JSON object.")
    listener = find_exact_listener(snapshot(), _text(body, "user"))
    require_owner(listener)
    item = find_playlist(snapshot(), _text(body, "playlist"))
    ends = body.get("scale", [1, 5])
    scale = [_number("scale", end) for end in ends] if isinstance(ends, list) else []
    if len(scale) != 2 or scale[0] >= scale[1]:
        abort(400, "`scale` must be [lowest, highest].")
    given = {
        name: value for name, value in body.items() if name not in ("user", "playlist", "scale")
    }
    values = {
        name: None if value is None else _number(name, value) for name, value in given.items()
    }
    feedback.rate(site().store, listener, item, values, (scale[0], scale[1]))
    release_snapshot()
    now = None
    with suppress(NotTrainedError):
        now = list_for(snapshot(), ListKind.PLAYLISTS, listener, _count())
    return {
        "user": listener,
        "playlist": item,
        "recommendations": now and list_json(snapshot(), now),
    }


@blueprint.get("/openapi.json")
def openapi() -> dict[str, Any]:
    description: dict[str, Any] = json.loads(Path(__file__).with_name("openapi.json").read_bytes())
    return description | {"servers": [{"url": f"{root()}api"}]}
