"""Tells what a change to one node of the catalogue means for the models that were trained on it."""

from collections.abc import Collection

from linernotes.kg.identity import HERE
from linernotes.kg.inference.rules import CLASS_MARK
from linernotes.kg.resolution.ledger.entailed import term_of
from linernotes.kg.resolution.ledger.ledger import Ledger, layer_key
from linernotes.kg.resolution.ledger.nodes import Node, without_graph
from linernotes.kg.resolution.track_kinds import KINDS
from linernotes.ontology.namespaces import DCTERMS, FOAF, LN, MO, OWL, RDF, RDFS, SKOS

MOST_REDESCRIBED = 1000
"""The most redescribed things that are listed. For more, all descriptions are read again."""

_MINTED_MUSIC = f"{HERE}artist/", f"{HERE}album/", f"{HERE}track/"
_TAGS = f"{HERE}tag/"
_DESCRIBING_NOTHING = tuple(
    f"{HERE}{kind}/" for kind in ("tagging", "tag-weight", "playlist", "slot", "copy")
)
_NAMING = RDF.type, RDFS.label, FOAF.maker, DCTERMS.identifier, LN.catalogued, LN.disambiguation
_NO_DESCRIPTIONS = (
    *_NAMING,
    *(SKOS.altLabel, MO.musicbrainz_guid, MO.track, MO.track_number, MO.duration, LN.namesGenre),
)
"""What a listen or a tagging may add to music or to a tag."""
_WIDENING = {
    *(OWL.sameAs, OWL.equivalentClass, RDFS.subClassOf, RDFS.subPropertyOf),
    *(SKOS.broader, SKOS.broaderTransitive, SKOS.exactMatch),
    *(LN.namesGenre, LN.descriptive, CLASS_MARK + LN.DescriptiveProperty),
}
"""The terms that decide what a description is, and which wider ones follow from it."""


def only_names_new_music(key: str, layer: str, before: Node, after: Node, old: Ledger) -> bool:
    """Tell whether a change is all that a listen of unknown music makes to a node."""

    def is_new(iri: str) -> bool:
        return not (old.fetch(iri) or (layer and old.fetch(layer_key(iri, layer))))

    added = Node(facts=tuple(set(after.facts).difference(before.facts)))
    rest = added.without(MO.track, MO.musicbrainz_guid, SKOS.altLabel)
    return (
        key.startswith(_MINTED_MUSIC)
        and set(before.facts) <= set(after.facts)
        and all(map(is_new, added.links(MO.track)))
        and KINDS.isdisjoint(added.links(RDF.type))
        and (not rest.facts or (not rest.without(*_NAMING).facts and is_new(key)))
    )


def redescribed_by(key: str, before: Node, after: Node) -> set[str] | None:
    """Return the things whose descriptions a node's change may alter, or None for all things.

    They are the node itself, and those at the other end of a link that came or went.
    """
    if not _may_alter_descriptions(key, before, after):
        return set()
    lines = list(map(without_graph, set(before.facts).symmetric_difference(after.facts)))
    if not _WIDENING.isdisjoint(map(term_of, lines)):
        return None
    values = (line.partition(" ")[2] for line in lines)
    return {key, *(value[1:-1] for value in values if value.startswith("<"))}


def few_together(one: Collection[str] | None, other: Collection[str] | None) -> set[str] | None:
    """Join two collections of redescribed things, where None stands for all things."""
    if one is None or other is None:
        return None
    both = {*one, *other}
    return both if len(both) <= MOST_REDESCRIBED else None


def _may_alter_descriptions(key: str, before: Node, after: Node) -> bool:
    if key.startswith(_DESCRIBING_NOTHING):
        return False
    if not key.startswith((*_MINTED_MUSIC, _TAGS)) or not set(before.facts) <= set(after.facts):
        return True
    added = Node(facts=tuple(set(after.facts).difference(before.facts)))
    # An artist has the descriptions of their works, so a known work's new artist may gain some.
    has_new_maker = before.facts and added.links(FOAF.maker)
    return bool(has_new_maker or added.without(*_NO_DESCRIPTIONS).facts)
