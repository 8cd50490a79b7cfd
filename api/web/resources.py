"""Every IRI of the store, as a page for a browser and as RDF for anyone else."""

import threading
from urllib.parse import urljoin

import pyoxigraph as ox
from flask import Blueprint, Response, abort, render_template, request

from api.web import pages
from api.web.negotiation import HTML, document_format, negotiated, rdf_response
from api.web.site import href, root, snapshot
from kg.linked import Description, describe
from kg.names import labels_of
from ontology.namespaces import HYDRA, IRI
from ontology.syntax import is_iri

blueprint = Blueprint("resources", __name__)
_turns = threading.Semaphore(2)
"""Pages that are made at once. More would only take the interpreter's lock from one another."""


@blueprint.get("/id/<path:path>")
def ours(path: str) -> Response:
    return _resource(IRI(snapshot().base + path))


@blueprint.get("/describe")
def any_iri() -> Response:
    """For things that came with an IRI of their own."""
    return _resource(IRI(request.args.get("iri", "")))


def _resource(iri: IRI) -> Response:
    if not is_iri(iri):
        abort(404, "That is not an IRI.")
    media = document_format()
    if media == HTML and "page" not in request.args:
        with _turns:
            shown = pages.page_of(iri)
        if shown:
            return negotiated(shown, media)
    page = request.args.get("page", 1, type=int)
    description = describe(snapshot(), iri, max(page, 1))
    if not 1 <= page <= description.pages:
        abort(404, "The store says nothing of that IRI." if page == 1 else "There is no such page.")
    around = {"prev": page - 1, "next": page + 1}
    around = {relation: at for relation, at in around.items() if 1 <= at <= description.pages}
    if media == HTML:
        title = description.labels.get(iri) or labels_of(snapshot(), [iri])[iri]
        body = render_template(
            "resource.html", iri=iri, title=title, description=description, page=page, around=around
        )
        response = negotiated(body, media)
    else:
        response = rdf_response(_with_paging(description, iri, page, around), media)
    for relation, at in around.items():
        response.headers.add("Link", f'<{_address(iri, at)}>; rel="{relation}"')
    return response


def _address(iri: IRI, page: int) -> str:
    kept = {"format": request.args["format"]} if request.args.get("format", "").isalpha() else {}
    return urljoin(root(), href(iri, page=page, **kept))


def _with_paging(
    description: Description, iri: IRI, page: int, around: dict[str, int]
) -> list[ox.Triple]:
    links = {"prev": HYDRA.previous, "next": HYDRA.next}
    return description.with_labels() + [
        ox.Triple(*map(ox.NamedNode, (_address(iri, page), links[relation], _address(iri, at))))
        for relation, at in around.items()
    ]
