"""Choosing a format by the Accept header, and answering in it."""

from collections.abc import Mapping

from flask import Response, abort, make_response, request
from werkzeug.datastructures import MIMEAccept

from api.views.rdf import RDF_FORMATS, Triples, rdf_document

HTML = "text/html"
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


def rdf_response(triples: Triples, media: str) -> Response:
    return negotiated(rdf_document(triples, media), media)
