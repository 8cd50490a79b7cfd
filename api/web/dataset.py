"""The data set as a whole: VoID, the service description, the ontology and the dump."""

import threading
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import pyoxigraph as ox
from flask import Blueprint, Response, render_template
from werkzeug.exceptions import ServiceUnavailable

from api.services.status import graph_sizes, sources
from api.views.explained_lists import simulation_notice
from api.web.negotiation import HTML, document_format, negotiated, rdf_response
from api.web.site import keep_snapshot, root, snapshot
from kg.graphs import Graphs, role_of
from kg.store.database import value_of
from kg.store.lookups import grouped
from kg.store.snapshot import Snapshot
from ontology import ONTOLOGY_FILE
from ontology.namespaces import FOAF, IRI, LN, MO, OWL, PBO, RDF, RDFS, TAGS, XSD
from ontology.syntax import spell
from queries.binder import bind

blueprint = Blueprint("dataset", __name__)
_dumping = threading.Semaphore(2)


def some(kind: IRI) -> list[IRI]:
    return sorted(thing for (thing,) in snapshot().select(bind("lookup/some", **{"class": [kind]})))


def described(what: str) -> list[ox.Triple]:
    """The service or the data set, from its Turtle template."""
    state, graphs = snapshot(), Graphs(snapshot().base)
    ours = graphs.facts, graphs.ontology, graphs.results, graphs.log_of(None)
    details: dict[str, Any] = {}
    if what == "void":
        kinds = FOAF.Person, MO.MusicArtist, MO.Record, PBO.Playlist, MO.Track, MO.Genre, TAGS.Tag
        details = {
            "triples": sum(size for graph, size in graph_sizes(state).items() if role_of(graph)),
            "examples": [thing for kind in kinds for thing in some(kind)[:1]],
            "sources": sources(state),
            "notice": simulation_notice(state),
        }
    text = render_template(f"{what}.ttl", spell=spell, base=state.base, graphs=ours, **details)
    return [quad.triple for quad in ox.parse(text, ox.RdfFormat.TURTLE, base_iri=root())]


@blueprint.get("/.well-known/void")
def void() -> Response:
    media, triples = document_format(), described("void")
    if media == HTML:
        return negotiated(render_template("void.html", triples=triples), media)
    return rdf_response(triples, media)


@cache
def _ontology() -> list[ox.Triple]:
    return [quad.triple for quad in ox.parse(path=ONTOLOGY_FILE)]


@blueprint.get("/ontology")
def ontology() -> Response:
    media = document_format()
    if media != HTML:
        return rdf_response(_ontology(), media)
    statements = grouped((value_of(s), (p.value, value_of(o))) for s, p, o in _ontology())
    terms = {term: grouped(pairs) for term, pairs in statements.items()}
    kinds = {
        "Classes": {OWL.Class},
        "Properties": {OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty},
        "Kinds of reason": {LN.ReasonKind},
    }
    sections = {
        title: {term: terms[term] for term in terms if wanted & set(terms[term][RDF.type])}
        for title, wanted in kinds.items()
    }
    return negotiated(
        render_template("ontology.html", sections=sections, RDFS=RDFS, LN=LN, XSD=XSD), media
    )


def _dump(state: Snapshot) -> Iterator[bytes]:
    """A dump that is cut short lacks gzip's last block, so it never passes for a whole one."""
    packer = zlib.compressobj(1, wbits=31)
    for graph in state.graph_names():
        quads = state.quads(graph)
        while lines := ox.serialize(islice(quads, 5000), format=ox.RdfFormat.N_QUADS):
            yield packer.compress(lines)
    yield packer.flush()


@blueprint.get("/dump.nq.gz")
def dump() -> Response:
    """Of the state that the guard saw: a later one may be private."""
    state, lease = keep_snapshot()
    if not _dumping.acquire(blocking=False):
        lease.close()
        raise ServiceUnavailable(
            "Two dumps are being sent already. Try again soon.", retry_after=30
        )
    response = Response(_dump(state), mimetype="application/gzip")
    response.call_on_close(lease.close)
    response.call_on_close(_dumping.release)
    return response
