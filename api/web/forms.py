"""What the pages' forms send. Each needs the operator, and returns to the listener's page."""

from flask import Blueprint, redirect, request, url_for
from werkzeug.wrappers import Response

from api.services import feedback
from api.services.find import find_artist, find_exact_listener, find_playlist, find_recommendable
from api.services.typed_input import attribute_values
from api.web.access import require_operator
from api.web.site import href, site, snapshot
from ontology.namespaces import IRI

blueprint = Blueprint("forms", __name__, url_prefix="/tell")


@blueprint.before_request
def _admit() -> None:
    require_operator()


def _item() -> str:
    return request.form.get("item", "").strip()


def _listener() -> IRI:
    return find_exact_listener(snapshot(), request.form.get("listener", "").strip())


def _back_to(listener: IRI, done: str) -> Response:
    return redirect(href(listener, done=done), 303)


@blueprint.post("/rating")
def rating() -> Response:
    listener, item = _listener(), find_playlist(snapshot(), _item())
    feedback.rate(site().store, listener, item, attribute_values(request.form))
    return _back_to(listener, "rating")


@blueprint.post("/weights")
def weights() -> Response:
    listener = _listener()
    feedback.set_weights(site().store, listener, attribute_values(request.form))
    return _back_to(listener, "weights")


@blueprint.post("/tag")
def tag() -> Response:
    listener, artist = _listener(), find_artist(snapshot(), _item())
    feedback.tag(site().store, listener, artist, request.form.get("tag", ""))
    return _back_to(listener, "tag")


@blueprint.post("/dismissal")
def dismissal() -> Response:
    listener, undo = _listener(), "undo" in request.form
    feedback.dismiss(site().store, listener, find_recommendable(snapshot(), _item()), undo=undo)
    return _back_to(listener, "undo" if undo else "dismissal")


@blueprint.post("/ignoring")
def ignoring() -> Response:
    """With `about`, it returns to the why page of that item, to show what became of it."""
    listener, undo = _listener(), "undo" in request.form
    feedback.ignore(site().store, listener, find_artist(snapshot(), _item()), undo=undo)
    done = "heeding" if undo else "ignoring"
    if about := request.form.get("about"):
        return redirect(url_for("pages.why", listener=listener, item=about, done=done), 303)
    return _back_to(listener, done)
