"""The data set as a whole: VoID, the ontology and the dump."""

import threading

from flask import Blueprint, Response, render_template
from werkzeug.exceptions import ServiceUnavailable

from api.services import dataset
from api.views.pages import ontology_page
from api.views.void import void_description
from api.web.negotiation import HTML, document_format, negotiated, rdf_response
from api.web.pages import rendered
from api.web.site import keep_snapshot, root, snapshot

blueprint = Blueprint("dataset", __name__)
_dumping = threading.Semaphore(2)


@blueprint.get("/.well-known/void")
def void() -> Response:
    media, triples = document_format(), void_description(snapshot(), root())
    if media == HTML:
        graphs = {subset.graph: subset for subset in dataset.subsets(snapshot())}
        return negotiated(render_template("void.html", triples=triples, graphs=graphs), media)
    return rdf_response(triples, media)


@blueprint.get("/ontology")
def ontology() -> Response:
    media = document_format()
    if media == HTML:
        return negotiated(rendered(ontology_page()), media)
    return rdf_response(dataset.ontology_triples(), media)


@blueprint.get("/dump.nq.gz")
def dump() -> Response:
    """Of the state that the guard saw: a later one may be private."""
    state, lease = keep_snapshot()
    if not _dumping.acquire(blocking=False):
        lease.close()
        raise ServiceUnavailable(
            "Two dumps are being sent already. Try again soon.", retry_after=30
        )
    response = Response(dataset.dump(state), mimetype="application/gzip")
    response.call_on_close(lease.close)
    response.call_on_close(_dumping.release)
    return response
