"""The data set in VoID, and the description of its SPARQL service."""

from typing import Any

import pyoxigraph as ox
from jinja2 import Environment, PackageLoader, StrictUndefined

from api.services.dataset import named_graphs, some, subsets
from api.services.status import sources
from api.views.explained_lists import simulation_notice
from kg.store.snapshot import Snapshot
from ontology.namespaces import FOAF, MO, PBO, TAGS
from ontology.syntax import spell

_KINDS = FOAF.Person, MO.MusicArtist, MO.Record, PBO.Playlist, MO.Track, MO.Genre, TAGS.Tag
_TEMPLATES = Environment(loader=PackageLoader("api.views"), undefined=StrictUndefined)


def _from_template(name: str, root: str, **values: Any) -> list[ox.Triple]:
    text = _TEMPLATES.get_template(name).render(spell=spell, **values)
    return [quad.triple for quad in ox.parse(text, ox.RdfFormat.TURTLE, base_iri=root)]


def void_description(snapshot: Snapshot, root: str) -> list[ox.Triple]:
    """`root` is the address of the home page."""
    return _from_template(
        "void.ttl",
        root,
        base=snapshot.base,
        subsets=subsets(snapshot),
        examples=[thing for kind in _KINDS for thing in some(snapshot, kind)[:1]],
        sources=sources(snapshot),
        notice=simulation_notice(snapshot),
    )


def service_description(snapshot: Snapshot, root: str) -> list[ox.Triple]:
    return _from_template("service.ttl", root, graphs=named_graphs(snapshot))
