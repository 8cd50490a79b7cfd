"""Choosing a format by the Accept header, and answering in it."""

from collections.abc import Iterable, Mapping

import pyoxigraph as ox
from flask import Response, abort, make_response, request
from werkzeug.datastructures import MIMEAccept

from kg.wellformed import require_well_formed
from ontology.namespaces import PREFIXES

HTML = "text/html"
RDF_FORMATS = {
    "ttl": "text/turtle",
    "jsonld": "application/ld+json",
    "nt": "application/n-triples",
    "rdf": "application/rdf+xml",
}
RESULT_FORMATS = {
    "json": "application/sparql-results+json",
    "xml": "application/sparql-results+xml",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
}
_ALIASES = {
    "application/json": ("application/sparql-results+json", "application/ld+json"),
    "application/xml": ("application/sparql-results+xml", "application/rdf+xml"),
    "text/xml": ("application/sparql-results+xml", "application/rdf+xml"),
    "application/x-turtle": ("text/turtle",),
    "text/n3": ("text/turtle",),
    "text/plain": ("application/n-triples",),
}


def best_of(formats: Mapping[str, str]) -> str | None:
    """The media type to answer in: by `?format=`, else by Accept, and of equals the first."""
    if named := formats.get(request.args.get("format", "")):
        return named
    ranges = [
        (media.partition(";")[0].strip().lower(), quality)
        for media, quality in request.accept_mimetypes
    ]
    stated = {media for media, _ in ranges}
    ranges += [
        (media, 0.99 * quality)
        for alias, quality in ranges
        for media in _ALIASES.get(alias, ())
        if media not in stated
    ]
    return MIMEAccept(ranges or [("*/*", 1)]).best_match(list(formats.values()))


def document_format() -> str:
    """HTML for a browser, and RDF for anyone else."""
    media = best_of(RDF_FORMATS | {"html": HTML})
    if media is None:
        abort(406, f"This is available as {HTML}, {', '.join(RDF_FORMATS.values())}.")
    return media


def negotiated(body: str | bytes, media: str) -> Response:
    """With Vary and an ETag, and as a bare 304 if the client has it already."""
    response = make_response(body)
    response.mimetype = media
    response.vary.add("Accept")
    response.add_etag()
    response.make_conditional(request)
    return response


def rdf_response(triples: Iterable[ox.Triple], media: str) -> Response:
    try:
        body = ox.serialize(triples, format=ox.RdfFormat.from_media_type(media), prefixes=PREFIXES)
    except OSError as error:
        abort(406, f"This cannot be written as {media} ({error}). Ask for Turtle.")
    if media.endswith("xml"):
        require_well_formed(body or b"")
    return negotiated(body or b"", media)
