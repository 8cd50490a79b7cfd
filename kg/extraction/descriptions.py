"""Reads the descriptions of music (Chedrawy and Abidi 2009, Eq. 3), and infers wider ones.

A description is a (property, value) pair of the item or of one of its tracks.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

from linernotes.kg.extraction.activity import Activity
from linernotes.kg.extraction.aliases import reachable
from linernotes.kg.extraction.genre_tree import GenreTree, genre_tree
from linernotes.kg.extraction.tag_weights import votes_of
from linernotes.kg.store.reading.lookups import grouped, links_of, values_of
from linernotes.kg.store.reading.oxigraph import Row
from linernotes.kg.terms import description_key
from linernotes.ontology.namespaces import DCTERMS, FOAF, IRI, LN, MO, TAGS
from linernotes.queries.binder import bind

Pair = tuple[IRI, object]
Pairs = frozenset[Pair]
GENRES_FROM_TAGS = 3
"""The most genres that an artist with no stated genre gets from their commonest tags."""
_GENRE_AND_LABEL = {MO.genre, MO.label}


def _with_pairs(known: Mapping[IRI, Pairs], more: Iterable[tuple[IRI, Pair]]) -> dict[IRI, Pairs]:
    """Return each thing's descriptions with some more.

    Equal sets are one object, since most of a catalogue's artists have the same genres as others.
    """
    result, distinct = dict(known), dict[Pairs, Pairs]()
    for thing, added in grouped(more).items():
        pairs = known.get(thing, Pairs()).union(added)
        result[thing] = distinct.setdefault(pairs, pairs)
    return result


class Descriptions:
    def __init__(self, activity: Activity) -> None:
        self._activity, self._facts = activity, activity.facts
        self.general = grouped(
            self._facts.select(bind("extract/descriptive-properties"), ontology=True)
        )
        """Each descriptive property, with itself and the descriptive ones above it."""

    def _values(self, property: IRI) -> Iterator[Row]:
        activity = self._activity
        if activity.things is None:
            rows: Iterable[Row] = self._facts.select(
                bind("extract/values", property=[property], subject=None)
            )
        else:
            rows = values_of(self._facts, property, activity.things)
        canonical, existing = activity.aliases.canonical, activity.existing
        values = ((canonical.get(thing, thing), value) for thing, value in rows)
        return values if existing is None else (row for row in values if row[0] in existing)

    @cached_property
    def _attributes(self) -> dict[IRI, Pairs]:
        """Each thing's values of the descriptive properties, but for its makers."""
        properties = self.general.keys() - {FOAF.maker}
        return _with_pairs(
            {},
            ((thing, (each, value)) for each in properties for thing, value in self._values(each)),
        )

    @cached_property
    def stated(self) -> dict[IRI, Pairs]:
        """Each thing's own descriptions. A playlist's owner is not one of them."""
        return _with_pairs(self._attributes, self._makers_decades_and_tags())

    def _makers_decades_and_tags(self) -> Iterator[tuple[IRI, Pair]]:
        nobody = self._activity.placeholders.every
        for thing, maker in self._values(FOAF.maker):
            if thing not in self._activity.playlists and maker not in nobody:
                yield thing, (FOAF.maker, maker)
        for thing, issued in self._values(DCTERMS.issued):
            if year := re.match(r"\d{3}(?=\d)", str(issued)):
                yield thing, (DCTERMS.issued, f"{year[0]}0s")
        for work, tag, _ in self._activity.votes_on_works():
            yield work, (TAGS.associatedTag, tag)

    @cached_property
    def _genre_of_tag(self) -> dict[IRI, IRI]:
        return dict(sorted(links_of(self._facts, LN.namesGenre)))

    @cached_property
    def _tagged_genres(self) -> defaultdict[IRI, dict[IRI, float]]:
        votes: defaultdict[IRI, dict[IRI, float]] = defaultdict(dict)
        for thing, tag, amount in votes_of(self._activity.taggings, self._activity.tag_weights):
            if genre := self._genre_of_tag.get(tag):
                votes[thing][genre] = votes[thing].get(genre, 0) + amount
        return votes

    def _stated_genres(self, thing: IRI) -> list[IRI]:
        return [
            value
            for property, value in self._attributes.get(thing, ())
            if MO.genre in self.general.get(property, ()) and isinstance(value, IRI)
        ]

    def genres(self, work: IRI) -> Mapping[IRI, float]:
        """Return how often a track or an album was given each genre, by a source or by a tag."""
        if work not in self._attributes:
            return self._tagged_genres.get(work, {})
        votes = dict(self._tagged_genres.get(work, ()))
        for genre in self._stated_genres(work):
            votes[genre] = votes.get(genre, 0) + 1
        return votes

    def artist_genres(self, artist: IRI) -> list[IRI]:
        if artist not in self._tagged_genres and artist not in self._attributes:
            return []
        votes = self._tagged_genres.get(artist, {})
        tagged = sorted(votes, key=lambda genre: (-votes[genre], genre))[:GENRES_FROM_TAGS]
        return self._stated_genres(artist) or tagged

    @cached_property
    def _tree(self) -> GenreTree:
        return genre_tree(self._facts)

    @cached_property
    def _same(self) -> defaultdict[object, list[object]]:
        both = *self._activity.aliases.links.items(), *self._tree.matches.items()
        return grouped((value, other) for value, others in both for other in others)

    def of_artists(self) -> dict[IRI, Pairs]:
        """Return each artist's descriptions, stated or inferred, with those of their works.

        None of them comes from tags. An artist who is the value of a description has it too, so
        that a link between two artists counts both ways.
        """
        works = self._activity.works_among(self._attributes)
        wider = cache(
            lambda pair: {each for each in self.widen(pair) if not self._repeats(each[0])}
        )
        widened = cache(lambda pairs: Pairs().union(*map(wider, pairs)))
        described = {
            thing: widened(pairs) for thing, pairs in self._attributes.items() if thing not in works
        }
        described_works = works.intersection(self._attributes)
        makers = self._activity.makers_among(described_works)
        of_works = (
            (artist, pair)
            for work in described_works
            for artist in makers.get(work, ())
            for pair in widened(self._attributes[work])
        )
        described = _with_pairs(described, of_works)
        of_values = [
            (self._activity.aliases.of(value), (property, value))
            for property, value in Pairs().union(*set(described.values()))
            if isinstance(value, IRI) and property not in _GENRE_AND_LABEL
        ]
        described = _with_pairs(described, of_values)
        return {thing: pairs for thing, pairs in described.items() if pairs}

    def links_between_artists(self) -> list[IRI]:
        """Return the descriptive properties whose value has the description too."""
        return [
            property
            for property, above in self.general.items()
            if property != FOAF.maker and _GENRE_AND_LABEL.isdisjoint(above)
        ]

    def _repeats(self, property: IRI) -> bool:
        """Tell whether a property's values are genres or labels, and so count as those already."""
        above = self.general.get(property, ())
        return property not in _GENRE_AND_LABEL and not _GENRE_AND_LABEL.isdisjoint(above)

    def ranks(self) -> list[tuple[IRI, float]]:
        """Return the ranks that sources give artists within their genres."""
        return [row for row in self._values(LN.genreRank) if type(row[1]) is int and row[1] >= 1]

    def widen(self, pair: Pair) -> set[Pair]:
        """Return the description and all that the ontology infers from it.

        Values that are the same or match exactly become one, or a link would count them twice.
        """
        found, frontier, same = set(), [pair], self._same
        while frontier:
            property, value = frontier.pop()
            aliases, canonical = {value}, value
            if isinstance(value, IRI) and value in same:
                aliases = reachable(value, same)
                canonical = min(aliases, key=lambda alias: (self._is_foreign(alias), str(alias)))
            if (property, canonical) not in found:
                found.add((property, canonical))
                frontier += self._inferred(property, aliases)
        return found

    def _is_foreign(self, value: object) -> bool:
        return not str(value).startswith(self._facts.base)

    def _inferred(self, property: IRI, aliases: Iterable[object]) -> Iterator[Pair]:
        for value in aliases:
            for general in self.general.get(property, ()):
                if general != property:
                    yield general, value
            if not isinstance(value, IRI):
                continue
            for wider in self._tree.broader.get(value, ()):
                yield property, wider
            if value in self._genre_of_tag:
                yield MO.genre, self._genre_of_tag[value]
            if property == FOAF.maker:
                yield from self.stated.get(value, ())
                for genre in self.artist_genres(value):
                    yield MO.genre, genre


def keys_of(pairs: Iterable[Pair]) -> list[str]:
    return [description_key(*pair) for pair in pairs]
