"""What the pages' forms send. Each needs the operator, and returns to the listener's page."""

from decimal import Decimal

from flask import Blueprint, redirect, request
from werkzeug.wrappers import Response

from api.web.access import require_operator
from api.web.site import href, site, snapshot
from api.workflows import feedback
from api.workflows.explaining import EXPLAINABLE
from kg.errors import UserError
from kg.importers.numbers import decimal
from kg.names import PLAYLISTS, Role, find
from ontology.namespaces import IRI
from recommender.ratings import ATTRIBUTES

blueprint = Blueprint("forms", __name__, url_prefix="/tell")
blueprint.before_request(require_operator)


def _named(field: str, *roles: Role) -> IRI:
    return find(snapshot(), request.form.get(field, "").strip(), roles)


def _numbers() -> dict[str, Decimal]:
    found = {}
    for name in ATTRIBUTES:
        try:
            value = decimal(request.form.get(name, "").strip() or "-")
        except ValueError:
            raise UserError(f'"{name}" is not a number.') from None
        if value is not None:
            found[name] = value
    return found


def _back_to(listener: IRI, done: str) -> Response:
    return redirect(href(listener, done=done), 303)


@blueprint.post("/rating")
def rating() -> Response:
    listener = _named("listener", Role.LISTENER)
    feedback.rate(site().store, listener, _named("item", *PLAYLISTS), _numbers())
    return _back_to(listener, "rating")


@blueprint.post("/weights")
def weights() -> Response:
    listener = _named("listener", Role.LISTENER)
    feedback.set_weights(site().store, listener, _numbers())
    return _back_to(listener, "weights")


@blueprint.post("/tag")
def tag() -> Response:
    listener = _named("listener", Role.LISTENER)
    feedback.tag(site().store, listener, _named("item", Role.ARTIST), request.form.get("tag", ""))
    return _back_to(listener, "tag")


@blueprint.post("/dismissal")
def dismissal() -> Response:
    listener, undo = _named("listener", Role.LISTENER), "undo" in request.form
    feedback.dismiss(site().store, listener, _named("item", *EXPLAINABLE), undo=undo)
    return _back_to(listener, "undo" if undo else "dismissal")
