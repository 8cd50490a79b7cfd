"""Decides which IRI each mention of an artist, an album or a track stands for."""

from collections import Counter, defaultdict

from kg.formats.records import Ref
from kg.identity import mint, name_key
from kg.store.interface import Facts
from ontology.namespaces import IRI
from queries.binder import bind

Mention = tuple[Ref, str]
"""A reference, and the key of the artists within whose work its name is unique, if any."""

MUSICBRAINZ = "musicbrainz"


def identifiers(ref: Ref) -> list[str]:
    """A reference's ids as `source:id`, the MBID first."""
    pairs = (MUSICBRAINZ, ref.mbid), (ref.source.replace(":", "-"), ref.id)
    return [f"{source}:{id}" for source, id in pairs if id]


def _source(identifier: str) -> str:
    return identifier.partition(":")[0]


class Register:
    """The things of one kind.

    A thing's IRI comes from its name, so that sources meet. Two ids of one source never share
    an IRI: the one mentioned most keeps the name's, and the other gets its own.
    """

    def __init__(self, facts: Facts, kind: str, rdf_class: IRI) -> None:
        self._facts, self._base, self._kind, self._class = facts, facts.base, kind, rdf_class
        self._by_id: dict[str, IRI] = {}
        self._sources: defaultdict[IRI, set[str]] = defaultdict(set)
        self.mentions: Counter[Mention] = Counter()
        self.iris: dict[Mention, IRI] = {}

    def _claim(self, iri: IRI, identifier: str) -> None:
        self._by_id[identifier] = iri
        self._sources[iri].add(_source(identifier))

    def settle(self) -> None:
        """Give every mention its IRI. Those with both a name and an id go first."""
        weight: Counter[str] = Counter()
        for (ref, _), count in self.mentions.items():
            weight.update(dict.fromkeys(identifiers(ref), count))

        if weight:
            stored = self._facts.select(bind("lookup/identifiers", kind=[self._class]))
            for iri, identifier in sorted(stored, reverse=True):
                self._claim(iri, identifier)

        def order(mention: Mention) -> tuple[bool, int, Mention]:
            ref = mention[0]
            return not ref.name, -max((weight[id] for id in identifiers(ref)), default=0), mention

        for mention in sorted(self.mentions, key=order):
            self.iris[mention] = self._resolve(*mention)

    def _resolve(self, ref: Ref, within: str) -> IRI:
        ids = identifiers(ref)
        new = [id for id in ids if id not in self._by_id]
        candidates = [self._by_id[id] for id in ids if id not in new]
        if ref.name:
            candidates.append(mint(self._base, self._kind, ref.name, within, name_key(ref.name)))
        free = (iri for iri in candidates if self._sources[iri].isdisjoint(map(_source, new)))
        iri = next(free, None) or mint(self._base, self._kind, ref.name or ref.id, new[0])
        for id in new:
            self._claim(iri, id)
        return iri
