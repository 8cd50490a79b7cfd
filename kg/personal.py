"""Which facts are one listener's: to hand over, or to forget."""

from collections.abc import Iterable, Iterator

import pyoxigraph as ox

from kg.store.interface import Facts
from kg.store.lookups import grouped
from ontology.namespaces import DCTERMS, FOAF, LN, MO, OLO, PBO, RDF, REV, SKOS, TAGS

_THEIRS = LN.listener, TAGS.taggedBy, REV.reviewer, LN.countedIn
"""Whatever has the listener, or something of theirs, as the value of one of these is theirs."""


def _iri(term: object) -> str:
    return term.value if isinstance(term, ox.NamedNode) else ""


def own_facts(facts: Facts, listener: str) -> dict[str, list[ox.Quad]]:
    """The facts of the listener and their counters, listens, taggings, ratings and playlists."""
    found: dict[str, list[ox.Quad]] = {}
    waiting = [(listener, True)]
    while waiting:
        thing, may_be_linked = waiting.pop()
        if thing in found:
            continue
        found[thing] = [
            quad for quad in facts.about(thing) if quad.predicate.value != REV.hasReview
        ]
        waiting += [
            (_iri(quad.object), False) for quad in found[thing] if quad.predicate.value == OLO.slot
        ]
        for link in facts.linking_to(thing) if may_be_linked else ():
            property, subject = link.predicate.value, _iri(link.subject)
            if property in _THEIRS or (property == FOAF.maker and _is_playlist(facts, subject)):
                waiting.append((subject, property in (LN.listener, REV.reviewer)))
            elif property == REV.hasReview:
                found[thing].append(link)
    return found


def _is_playlist(facts: Facts, thing: str) -> bool:
    return any(_iri(quad.object) == PBO.Playlist for quad in facts.about(thing, RDF.type))


def _music(facts: Facts, own: dict[str, list[ox.Quad]]) -> dict[str, list[ox.Quad]]:
    """The artists, albums, tracks, tags and genres that the listener's facts lead to."""

    def named_in(quads: Iterable[ox.Quad]) -> set[str]:
        leading = (quad for quad in quads if quad.predicate.value not in (RDF.type, FOAF.knows))
        return {_iri(term) for quad in leading for term in (quad.subject, quad.object)} - {""}

    found: dict[str, list[ox.Quad]] = {}
    waiting = named_in(quad for quads in own.values() for quad in quads)
    while waiting:
        thing = waiting.pop()
        if thing in own or thing in found:
            continue
        quads = [quad for quad in facts.about(thing) if quad.predicate.value != REV.hasReview]
        kinds = {_iri(quad.object) for quad in quads if quad.predicate.value == RDF.type}
        if FOAF.Person in kinds and MO.MusicArtist not in kinds:
            continue
        if MO.Track in kinds:
            quads += [link for link in facts.linking_to(thing) if link.predicate.value == MO.track]
        left_out = (
            (OLO.slot, OLO.length, FOAF.maker)
            if PBO.Playlist in kinds
            else (MO.track,) * (MO.Record in kinds)
        )
        found[thing] = [quad for quad in quads if quad.predicate.value not in left_out]
        waiting |= named_in(found[thing])
    return found


def export_of(facts: Facts, listener: str) -> Iterator[ox.Quad]:
    """The listener's facts, and enough of the music for them to make sense in another store."""
    own = own_facts(facts, listener)
    for quads in [*own.values(), *_music(facts, own).values()]:
        yield from (ox.Quad(quad.subject, quad.predicate, quad.object) for quad in quads)


def traces_of(facts: Facts, listener: str) -> set[ox.Triple]:
    """The listener's facts, links to them, and music and tags that are here for nobody else."""
    own = own_facts(facts, listener)
    # Others' ratings and tags of the listener's playlists would be left pointing at nothing.
    for thing in [each for each in own if each == listener or _made(own[each])]:
        incoming = facts.linking_to(thing)
        reviews = facts.about(thing, REV.hasReview)
        opinions = [_iri(quad.object) for quad in reviews]
        opinions += [
            _iri(link.subject) for link in incoming if link.predicate.value == TAGS.taggedResource
        ]
        own[thing] += incoming + reviews
        own |= {opinion: facts.about(opinion) for opinion in opinions if opinion not in own}
    gone = {quad.triple for quads in own.values() for quad in quads}
    music = {
        thing: facts.about(thing) for thing in _music(facts, own) if thing.startswith(facts.base)
    }
    links = {thing: facts.linking_to(thing) for thing in music}

    def needed(thing: str) -> bool:
        outward = (quad for quad in music[thing] if quad.triple not in gone)
        return any(
            quad.predicate.value
            in (DCTERMS.identifier, LN.catalogued, SKOS.prefLabel, REV.hasReview, OLO.slot)
            or (quad.predicate.value == MO.track and _iri(quad.object) not in music)
            for quad in outward
        ) or any(
            link.triple not in gone and _iri(link.subject) not in music for link in links[thing]
        )

    # What stays keeps what describes it. A track keeps its album, but an album not all its tracks.
    keeps = grouped(
        (thing, _iri(link.subject))
        if link.predicate.value == MO.track
        else (_iri(link.subject), thing)
        for thing in music
        for link in links[thing]
    )
    staying, waiting = set(), [thing for thing in music if needed(thing)]
    while waiting:
        if (thing := waiting.pop()) not in staying:
            staying.add(thing)
            waiting += keeps[thing]
    return gone | {
        quad.triple for thing in music.keys() - staying for quad in music[thing] + links[thing]
    }


def _made(quads: Iterable[ox.Quad]) -> bool:
    return any(_iri(quad.object) == PBO.Playlist for quad in quads)
