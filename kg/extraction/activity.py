"""What listeners did, as rows. Each query runs at most once, however many matrices need it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple, Self

from kg.store.database import Row
from kg.store.facts import Facts
from kg.store.lookups import grouped, instances_of, is_number, links_of, values_of
from kg.terms import ANONYMOUS, RATING_PROPERTIES, WEIGHT_PROPERTIES
from ontology.namespaces import FOAF, IRI, LN, MO, PBO, RDF, REV
from queries.binder import bind
from recommender.ratings import COMMON_SCALE


class Rated(NamedTuple):
    listener: IRI
    item: IRI
    values: dict[str, float]
    """On the common scale."""
    scale: tuple[float, float]
    """The scale that it was given on."""

    @property
    def verdict(self) -> float:
        """The overall rating or, if that is blank, the mean of the others."""
        return self.values.get("overall", self._mean)

    @property
    def liked(self) -> bool:
        """Whether its attributes are, on average, in the upper half of the scale."""
        return self._mean >= sum(COMMON_SCALE) / 2

    @property
    def _mean(self) -> float:
        return sum(self.values.values()) / len(self.values)


def _read_ratings(facts: Facts, rows: Iterable[Row], everything: bool) -> list[Rated]:
    """From rows of (rating, listener, item). With `everything`, scans take the place of probes."""
    found = sorted(row for row in rows if type(row[1]) is IRI)
    if not found:
        return []

    def numbers(property: IRI) -> dict[IRI, float]:
        pairs = values_of(facts, property, None if everything else (row[0] for row in found))
        return dict(sorted(pair for pair in pairs if is_number(pair[1])))

    lows, highs = numbers(REV.minRating), numbers(REV.maxRating)
    given = {name: numbers(property) for name, property in RATING_PROPERTIES.items()}
    (bottom, top), ratings = COMMON_SCALE, {}
    for rating, listener, item in found:
        low, high = lows.get(rating, bottom), highs.get(rating, top)
        values = {
            name: bottom + (top - bottom) * (column[rating] - low) / (high - low)
            for name, column in given.items()
            if rating in column and low <= column[rating] <= high != low
        }
        if values:
            ratings[listener, item] = Rated(listener, item, values, (low, high))
    return list(ratings.values())


class Activity:
    """Of everyone, or of a few listeners. Rows that make no sense are passed over: see `check`."""

    def __init__(self, facts: Facts, listeners: Collection[str] | None = None) -> None:
        self.facts = facts
        self.only = None if listeners is None else [IRI(listener) for listener in listeners]

    @classmethod
    def of_fan(cls, facts: Facts, artists: Iterable[str], plays: float) -> Self:
        """Of someone who is not in the graph, and has done nothing but play these artists."""
        activity = cls(facts, [ANONYMOUS])
        activity.plays = [(ANONYMOUS, IRI(artist), plays) for artist in set(artists)]
        return activity

    def prefetch(self) -> Self:
        """Run the three largest queries side by side."""
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda name: getattr(self, name), ("taggings", "plays", "ratings")))
        return self

    def _rows(self, query: str) -> Iterable[Row]:
        if self.only is None:
            return self.facts.select(bind(f"extract/{query}"))
        return self.facts.select_own(bind(f"extract/{query}-of", listener=self.only), self.only)

    def _limit(self, subjects: Iterable[str]) -> Iterable[str] | None:
        return None if self.only is None else subjects

    @cached_property
    def plays(self) -> list[tuple[IRI, IRI, float]]:
        return [
            (listener, artist, count)
            for listener, artist, count in self._rows("plays")
            if type(listener) is type(artist) is IRI and is_number(count) and count > 0
        ]

    @cached_property
    def taggings(self) -> set[tuple[IRI, IRI, IRI]]:
        return {
            (listener, thing, tag)
            for listener, thing, tag in self._rows("taggings")
            if type(listener) is type(thing) is type(tag) is IRI
        }

    @cached_property
    def ratings(self) -> list[Rated]:
        return _read_ratings(self.facts, self._rows("ratings"), everything=self.only is None)

    @cached_property
    def _scales(self) -> defaultdict[str, list[tuple[float, float]]]:
        return grouped((rated.listener, rated.scale) for rated in self.ratings)

    def scale_of(self, listener: str) -> tuple[float, float]:
        """The scale that the listener rates on most often, which their predictions are on."""
        used = self._scales[listener]
        return max(sorted(set(used)), key=used.count, default=COMMON_SCALE)

    @cached_property
    def heard(self) -> list[Row]:
        """(listener, track) for each track that the listener is known to have played."""
        return list(self.facts.select(bind("extract/heard", listener=self.only)))

    @cached_property
    def weights(self) -> dict[str, dict[IRI, float]]:
        """For each attribute, the weights that listeners have set."""
        return {
            name: dict(
                sorted(
                    (listener, weight)
                    for listener, weight in values_of(self.facts, property, self.only)
                    if is_number(weight) and weight >= 0
                )
            )
            for name, property in WEIGHT_PROPERTIES.items()
        }

    @cached_property
    def generated_lists(self) -> set[IRI]:
        return {row[0] for row in self.facts.select(bind("extract/generated-lists"))}

    @cached_property
    def owned(self) -> list[Row]:
        rows = self.facts.select(bind("extract/owners", listener=self.only))
        return [row for row in rows if type(row[0]) is IRI and row[1] not in self.generated_lists]

    @cached_property
    def entries(self) -> list[Row]:
        """(playlist, track, position): of every list, or of the lists that the listeners own."""
        if self.only is None:
            rows = self.facts.select(bind("extract/entries"))
        elif self.owned:
            owned = [playlist for _, playlist in self.owned]
            rows = self.facts.select(bind("extract/entries-of", playlist=owned))
        else:
            return []
        return [row for row in rows if type(row[1]) is IRI and is_number(row[2])]

    @cached_property
    def makers(self) -> defaultdict[IRI, list[IRI]]:
        """The artists of tracks and albums: of all, or of those that the listeners own or rated."""
        works = [track for _, track, _ in self.entries] + [each.item for each in self.ratings]
        pairs = links_of(self.facts, FOAF.maker, self._limit(works))
        playlists = self.playlists_among(each.item for each in self.ratings)
        return grouped(pair for pair in pairs if pair[0] not in playlists)

    def playlists_among(self, things: Iterable[str]) -> set[IRI]:
        """At least those of these things that are playlists. A few listeners need no scan."""
        if self.only is None:
            return self.playlists
        types = values_of(self.facts, RDF.type, things)
        return {thing for thing, kind in types if kind == PBO.Playlist}

    @cached_property
    def playlists(self) -> set[IRI]:
        return instances_of(self.facts, PBO.Playlist) - self.generated_lists

    @cached_property
    def works(self) -> set[IRI]:
        """Everything that is music rather than a maker of it."""
        return instances_of(self.facts, MO.Track, MO.Record, PBO.Playlist)

    @cached_property
    def friends(self) -> list[Row]:
        return [pair for pair in links_of(self.facts, FOAF.knows, self.only) if pair[0] != pair[1]]

    @cached_property
    def dismissed(self) -> list[Row]:
        return links_of(self.facts, LN.dismissed, self.only)

    @cached_property
    def dismissed_with(self) -> list[Row]:
        """(listener, work, what they dismissed): an artist's works, and an album's tracks."""
        if not self.dismissed:
            return []
        listeners = {listener for listener, _ in self.dismissed}
        return list(self.facts.select(bind("extract/dismissed-with", listener=listeners)))


def ratings_on(facts: Facts, item: str) -> list[Rated]:
    """Everyone's ratings of one item."""
    rows = facts.select(bind("extract/ratings-on", item=[IRI(item)]))
    return _read_ratings(facts, rows, everything=False)


def rating_of(facts: Facts, listener: str, item: str) -> dict[str, float]:
    """The listener's current rating of the item, on the common scale."""
    return next(
        (each.values for each in Activity(facts, [listener]).ratings if each.item == item), {}
    )
