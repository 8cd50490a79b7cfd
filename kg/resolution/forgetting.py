"""The log as it would be had one listener never been in it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from kg.formats import records
from kg.formats.records import Playlist, Ref, Statement
from kg.identity import HERE, listener_iri
from kg.log import remarks
from kg.log.entry import Entry, Said
from kg.resolution.ledger import Ledger
from kg.resolution.nodes import Node, predicate
from kg.resolution.things import shared_playlist
from ontology.namespaces import DCTERMS, FOAF, LN, MO, PBO, RDF, REV, SKOS, TAGS

_MUSIC = tuple(f"{HERE}{kind}/" for kind in ("artist", "album", "track", "tag", "genre"))
_LINK = re.compile(r"^\S+ <([^>]*)>", re.MULTILINE)
_TRACK = predicate(MO.track)


def _linked(node: Node) -> list[str]:
    return _LINK.findall("\n".join(node.facts))


def _reached(start: Iterable[str], leads: Mapping[str, list[str]]) -> set[str]:
    found, waiting = set[str](), list(start)
    while waiting:
        if (iri := waiting.pop()) not in found:
            found.add(iri)
            waiting += leads.get(iri, ())
    return found


class Forgetting:
    """Made from the ledger as it stands, and then given each entry in turn."""

    def __init__(self, ledger: Ledger, listener: str) -> None:
        self._ledger, self._listener = ledger, listener
        self._theirs = {
            key
            for key in (listener, *ledger.owned_by(listener))
            if ledger[key].owner in ("", listener)
        }
        # Others' ratings and tags of their playlists would be left pointing at nothing.
        lists = {key for key in self._theirs if PBO.Playlist in ledger[key].links(RDF.type)}
        self._gone = self._theirs | {
            key
            for key, node in (ledger.nodes() if lists else ())
            if not lists.isdisjoint(node.backlinks(REV.hasReview) + node.links(TAGS.taggedResource))
        }

    def without(self, entry: Entry, remaining: Ledger) -> Entry | None:
        """The entry itself if it holds nothing of theirs, and None if nothing else."""
        parts = []
        for part in entry.parts:
            if part.member and self._is_them(part.member):
                continue
            kept = [said for said in part.records if not self._is_theirs(said, remaining)]
            if len(kept) == len(part.records):
                parts.append(part)
            elif kept:
                # A file's name may be the person's.
                parts.append(replace(part, records=kept, files=()))
        if len(parts) == len(entry.parts) and all(
            new is old for new, old in zip(parts, entry.parts, strict=True)
        ):
            return entry
        return replace(entry, parts=parts) if parts else None

    def _is_them(self, ref: Ref) -> bool:
        if ref not in self._refs:
            self._refs[ref] = listener_iri(HERE, ref) == self._listener
        return self._refs[ref]

    @cached_property
    def _refs(self) -> dict[Ref, bool]:
        return {}

    def _is_their_list(self, thing: object) -> bool:
        if not isinstance(thing, Playlist):
            return False
        if thing.owner:
            return self._is_them(thing.owner)
        return shared_playlist(thing.ref, "") in self._gone

    def _is_theirs(self, said: Said, remaining: Ledger) -> bool:
        match said:
            case records.Plays() | records.Listen() | remarks.Weights():
                return self._is_them(said.listener)
            case records.Tagging(listener, target) | records.Rating(listener, target):
                return self._is_them(listener) or self._is_their_list(target)
            case records.Friendship(listener, friend):
                return self._is_them(listener) or self._is_them(friend)
            case Playlist():
                return self._is_their_list(said)
            case remarks.SiteRating() | remarks.SiteTag() | remarks.Dismissal():
                return self._is_them(said.listener) or said.item.iri in self._gone
            case remarks.Enrichment(artist):
                return artist not in remaining
            case Statement():
                return self._names_them(said)
            case remarks.Retraction(statement):
                return self._names_them(statement)
        return False

    def _names_them(self, statement: Statement) -> bool:
        terms = statement.subject, statement.value[1:-1], statement.graph
        return not self._gone_from_triples.isdisjoint(terms)

    @cached_property
    def _gone_from_triples(self) -> set[str]:
        """Triples don't say who brought a piece of music, so what only they lead to goes too."""
        music: dict[str, Node] = {}
        by_them, by_others, sources = set[str](), set[str](), set[str]()
        for key, node in self._ledger.nodes():
            if key.startswith(_MUSIC):
                music[key] = node
            elif key in self._gone:
                by_them.update(_linked(node))
            else:
                by_others.update(_linked(node))

        describes: defaultdict[str, list[str]] = defaultdict(list)
        parts: defaultdict[str, list[str]] = defaultdict(list)
        for key, node in music.items():
            describes[key] += _linked(node.without(MO.track))
            for track in node.links(MO.track):
                describes[track].append(key)
                parts[key].append(track)
            for maker in node.links(FOAF.maker):
                parts[maker].append(key)

        for key in by_others & music.keys():
            sources.update(text.partition(":")[0] for text in music[key].texts(DCTERMS.identifier))
        wanted = by_others.union(
            *(music[key].links(MO.track) for key in by_others & music.keys()),
            (key for key, node in music.items() if _is_catalogued(node, sources)),
        )
        staying = _reached(wanted, describes)
        theirs = _reached(by_them, describes) - staying
        return self._gone | (
            (_reached(_reached(theirs, parts), describes) - staying) & music.keys()
        )


def _is_catalogued(node: Node, sources: set[str]) -> bool:
    ids = node.texts(DCTERMS.identifier)
    return bool(
        node.texts(LN.catalogued)
        or node.texts(SKOS.prefLabel)
        or any(text.partition(":")[0] in sources for text in ids)
    )
