"""Triples as a document."""

from collections.abc import Iterable
from typing import TypeAlias

import pyoxigraph as ox

from api.views.errors import UnwritableError
from kg.wellformed import require_well_formed
from ontology.namespaces import PREFIXES

Triples: TypeAlias = Iterable[ox.Triple]

RDF_FORMATS = {
    "ttl": "text/turtle",
    "jsonld": "application/ld+json",
    "nt": "application/n-triples",
    "rdf": "application/rdf+xml",
}


def rdf_document(triples: Triples, media: str) -> bytes:
    try:
        body = ox.serialize(triples, format=ox.RdfFormat.from_media_type(media), prefixes=PREFIXES)
    except OSError as error:
        raise UnwritableError(
            f"This cannot be written as {media} ({error}). Ask for Turtle."
        ) from None
    if media.endswith("xml"):
        require_well_formed(body or b"")
    return body or b""
