"""Reads what listeners did, as rows.

Each query runs at most once, however many matrices need it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import cached_property
from typing import Self, TypeAlias

from linernotes.kg.extraction.aliases import Aliases, aliases_in
from linernotes.kg.extraction.background import (
    background_listeners,
    everyones_tracks,
    foreground_plays,
)
from linernotes.kg.extraction.corrections import Corrections, correcting_listeners, corrections_of
from linernotes.kg.extraction.placeholders import Placeholders, placeholders_in
from linernotes.kg.extraction.plays import (
    Heard,
    Play,
    PlayedTracks,
    heard_by_listener,
    played_tracks_of,
    valid_plays,
)
from linernotes.kg.extraction.ratings import Rated, read_ratings
from linernotes.kg.extraction.tag_weights import (
    Weighted,
    read_tag_counts,
    read_tag_weights,
    votes_of,
)
from linernotes.kg.names import stated_labels
from linernotes.kg.sharing import TRAINING_DATA, Sharing
from linernotes.kg.store.reading.caching import per_snapshot
from linernotes.kg.store.reading.facts import Facts
from linernotes.kg.store.reading.lookups import (
    grouped,
    instances_of,
    is_number,
    links_of,
    rows_for,
    values_of,
)
from linernotes.kg.store.reading.oxigraph import Row
from linernotes.kg.terms import ANONYMOUS, WEIGHT_PROPERTIES, WORK_CLASSES
from linernotes.ontology.namespaces import FOAF, IRI, LN, MO, PBO, RDF, TAGS
from linernotes.queries.binder import bind
from linernotes.recommender.ratings import COMMON_SCALE

Tagging: TypeAlias = tuple[IRI, IRI, IRI]
"""A listener, a thing and a tag."""

PROBED = 2000
"""The most things that are looked up one by one. For more, a scan is quicker."""

_BESIDE_BACKGROUND = {"plays": foreground_plays, "track-plays": everyones_tracks}
_playlists = per_snapshot(lambda facts: instances_of(facts, PBO.Playlist))


class Activity:
    """The plays, tags, ratings and playlists of everyone, or of `only` a few listeners.

    Invalid rows are skipped; `linernotes check` reports them. An artist, an album or a track that
    has several IRIs is always under the canonical one. Everyone's `plays` leave out those of the
    `background`, which are too many to hold as rows. `plays` and `heard` have each listener's own
    `corrections` applied.
    """

    things: Collection[str] | None = None
    """The music whose descriptions are read, or None for all."""
    existing: set[IRI] | None = None
    """The only music that counts as existing, in an activity that is limited to a period."""
    has_background_lists = True

    def __init__(self, facts: Facts, listeners: Collection[str] | None = None) -> None:
        self.facts = facts
        self.only = None if listeners is None else [IRI(listener) for listener in listeners]

    @classmethod
    def of_fan(cls, facts: Facts, artists: Iterable[str], plays: float) -> Self:
        """Return the activity of someone outside the graph, who has only played these artists."""
        activity = cls(facts, [ANONYMOUS])
        liked = set(map(activity.aliases.of, artists))
        activity.plays = [(ANONYMOUS, artist, plays) for artist in liked]
        return activity

    def for_engines(self, asked: Iterable[str] = ()) -> Self:
        """Return this activity as the engines may read it.

        Its view is the training data, plus the private members who are its listeners or own
        `asked`.
        """
        facts = self.facts.for_engines([*(self.only or ()), *asked])
        if facts.view == self.facts.view:
            return self
        other = copy(self)
        other.facts = facts
        return other

    @cached_property
    def background(self) -> set[IRI]:
        """The background listeners. It is empty if the activity is limited to given listeners."""
        return background_listeners(self.facts) if self.only is None else set()

    def foreground(self) -> Self:
        """Return a copy in which background listeners get no rows, and thus no lists."""
        other = copy(self)
        other.has_background_lists = False
        return other

    def listeners(self, active: Iterable[IRI]) -> Iterable[IRI]:
        """Return the listeners who get a row in the matrices, given all who are `active`."""
        if self.only is not None:
            return self.only
        return active if self.has_background_lists else set(active) - self.background

    def existing_among(self, things: set[IRI]) -> set[IRI]:
        return things if self.existing is None else things & self.existing

    def prefetch(self) -> Self:
        """Run the largest queries, two at a time."""
        names = "taggings", "plays", "ratings", *(["heard"] if self.has_track_plays else [])
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda name: getattr(self, name), names))
        return self

    @property
    def has_track_plays(self) -> bool:
        return any(self.facts.select(bind("extract/any-track-play")))

    def _rows(self, query: str, listeners: list[IRI] | None) -> Iterable[Row]:
        if self.background and query in _BESIDE_BACKGROUND:
            return _BESIDE_BACKGROUND[query](self.facts)
        if listeners == []:
            return ()
        if listeners is None:
            return self.facts.select(bind(f"extract/{query}"))
        return self.facts.select_own(bind(f"extract/{query}-of", listener=listeners), listeners)

    def _limit(self, subjects: Iterable[str]) -> Iterable[str] | None:
        return None if self.only is None else subjects

    @cached_property
    def aliases(self) -> Aliases:
        return aliases_in(self.facts)

    @cached_property
    def corrections(self) -> dict[IRI, Corrections]:
        """The corrections of those listeners who have any."""
        listeners = correcting_listeners(self.facts)
        listeners = listeners if self.only is None else listeners.intersection(self.only)
        return {each: corrections_of(self.facts, each) for each in sorted(listeners)}

    @cached_property
    def stated_plays(self) -> list[Play]:
        """The plays as their sources gave them, without the listeners' corrections."""
        return self.aliases.canonical_rows(valid_plays(self._rows("plays", self.only)))

    @cached_property
    def plays(self) -> list[Play]:
        if not self.corrections:
            return self.stated_plays
        plays = [play for play in self.stated_plays if play[0] not in self.corrections]
        for listener, own in self.corrections.items():
            counts = (play[1:] for play in self.stated_plays if play[0] == listener)
            heard = self._stated_heard.get(listener, {}) if own.not_music else {}
            plays += [(listener, *each) for each in own.plays(counts, heard).items()]
        return plays

    @cached_property
    def played(self) -> defaultdict[str, set[str]]:
        """The artists that each listener has plays of."""
        artists = defaultdict[str, set[str]](set)
        for listener, artist, _ in self.plays:
            artists[listener].add(artist)
        return artists

    @cached_property
    def taggings(self) -> set[Tagging]:
        return self._valid_taggings(self._rows("taggings", self.only))

    def _valid_taggings(self, rows: Iterable[Row]) -> set[Tagging]:
        valid = (row for row in rows if type(row[0]) is type(row[1]) is type(row[2]) is IRI)
        if unshared := self._unshared_tags():
            valid = (row for row in valid if row[2] not in unshared)
        return set(self.aliases.canonical_rows(valid))

    def _unshared_tags(self) -> set[IRI]:
        """Return the anonymous members' own tags, which must not show in others' reasons."""
        is_training_view = self.facts.view.levels == TRAINING_DATA.levels
        return (
            self.facts.instances_by_sharing(TAGS.Tag, Sharing.ANONYMOUS)
            if is_training_view
            else set()
        )

    def _shared(self, weights: list[Weighted]) -> list[Weighted]:
        unshared = self._unshared_tags() if weights else set()
        return [row for row in weights if row[1] not in unshared]

    @cached_property
    def tag_counts(self) -> list[Weighted]:
        """Rows of (listener, tag, how often they used it), where a source gives such totals."""
        return self._shared(read_tag_counts(self.facts, self.only))

    @cached_property
    def tag_weights(self) -> list[Weighted]:
        """Rows of (thing, tag, weight).

        They belong to no listener, so a few listeners have none.
        """
        return self.tag_weights_of() if self.only is None else []

    def tag_weights_of(self, **only: Collection[str]) -> list[Weighted]:
        """Return the weighted tags of each given `thing`, or those with each given `tag`."""
        return self._shared(read_tag_weights(self.facts, **only))

    def votes_on_works(self) -> list[Weighted]:
        """Return how much each track, album and playlist is given each tag."""
        taggings = {row for row in self.taggings if row[1] in self.works}
        return votes_of(taggings, [row for row in self.tag_weights if row[0] in self.works])

    def taggings_on(self, things: Iterable[str]) -> set[Tagging]:
        """Return every listener's taggings of these things."""
        return self._valid_taggings(
            rows_for(self.facts, "extract/taggings-on", thing=self.aliases.every(things))
        )

    def taggings_with(self, tags: Iterable[str]) -> set[Tagging]:
        """Return every listener's taggings with these tags."""
        return self._valid_taggings(rows_for(self.facts, "extract/taggings-with", tag=tags))

    def plays_on(self, artists: Collection[str]) -> list[Play]:
        """Return every listener's play counts of these artists."""
        if self.only is None and not self.background:
            return [play for play in self.plays if play[1] in artists]
        rows = rows_for(self.facts, "extract/plays-on", artist=self.aliases.every(artists))
        return self.aliases.canonical_rows(valid_plays(rows))

    @cached_property
    def ratings(self) -> list[Rated]:
        """The listeners' ratings, except of a playlist that the rater's lists may not name."""
        rows, hidden = self._rows("ratings", self.only), self.facts.unshared(PBO.Playlist)
        if hidden:
            unseen = self.facts.unshared(LN.Member)
            rows = [row for row in rows if row[2] not in hidden or row[1] in unseen]
        return read_ratings(self.facts, rows, everything=self.only is None)

    @cached_property
    def _scales(self) -> defaultdict[str, list[tuple[float, float]]]:
        return grouped((rated.listener, rated.scale) for rated in self.ratings)

    def scale_of(self, listener: str) -> tuple[float, float]:
        """Return the scale that the listener rates on most often. Their predictions use it."""
        used = self._scales[listener]
        return max(sorted(set(used)), key=used.count, default=COMMON_SCALE)

    @cached_property
    def _cached_tracks(self) -> dict[IRI, PlayedTracks]:
        """The played tracks of those of a few listeners who are members, which are cached."""
        members = filter(self.facts.member, self.only or ())
        return {member: played_tracks_of(self.facts, member) for member in members}

    @cached_property
    def heard(self) -> dict[IRI, Heard]:
        """How often each listener played each track. The IRIs need not be the canonical ones."""
        return {
            listener: own.heard(heard) if (own := self.corrections.get(listener)) else heard
            for listener, heard in self._stated_heard.items()
        }

    @cached_property
    def _stated_heard(self) -> dict[IRI, Heard]:
        cached = {member: played.heard for member, played in self._cached_tracks.items()}
        others = self.only and [each for each in self.only if each not in cached]
        return heard_by_listener(self._rows("track-plays", others)) | cached

    def titles(self, listener: str, tracks: Collection[str]) -> dict[str, str]:
        """Return the titles of at least these tracks of a listener's, with "" for none."""
        played = self._cached_tracks.get(IRI(listener))
        known = played.titles if played else {}
        if missing := [track for track in tracks if track not in known]:
            known.update(dict.fromkeys(missing, "") | stated_labels(self.facts, missing))
        return known

    @cached_property
    def weights(self) -> dict[str, dict[IRI, float]]:
        """The weights that listeners have set for each attribute of a rating."""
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
        """Rows of (playlist, track, position), for all playlists or for a few listeners' own."""
        return self._entries_of(self._limit(playlist for _, playlist in self.owned))

    def _entries_of(self, playlists: Iterable[str] | None) -> list[Row]:
        if playlists is None:
            rows = self.facts.scan(bind("extract/entries"))
        else:
            rows = rows_for(self.facts, "extract/entries-of", playlist=playlists)
        valid = (row for row in rows if type(row[1]) is IRI and is_number(row[2]))
        return self.aliases.canonical_rows(valid)

    @cached_property
    def on_albums(self) -> list[Row]:
        """Rows of (album, track), for all albums."""
        return self.aliases.canonical_pairs(links_of(self.facts, MO.track))

    @cached_property
    def makers(self) -> defaultdict[IRI, list[IRI]]:
        """The artists of tracks and albums: of all, or of those that the listeners own or rated."""
        works = [track for _, track, _ in self.entries] + [each.item for each in self.ratings]
        return self._makers(
            self._limit(works), self.playlists_among(each.item for each in self.ratings)
        )

    def _makers(
        self, works: Iterable[str] | None, playlists: set[IRI]
    ) -> defaultdict[IRI, list[IRI]]:
        every = None if works is None else self.aliases.every(works)
        pairs = self.aliases.canonical_pairs(links_of(self.facts, FOAF.maker, every))
        nobody = self.placeholders.untrained
        return grouped(pair for pair in pairs if pair[0] not in playlists and pair[1] not in nobody)

    def makers_among(self, works: Collection[str]) -> defaultdict[IRI, list[IRI]]:
        """Return the artists of these tracks and albums, and perhaps of others."""
        if self.only is None:
            return self.makers
        return self._makers(works if len(works) <= PROBED else None, self.playlists_among(works))

    def of_classes(self, things: Iterable[str], *classes: IRI) -> set[IRI]:
        types = values_of(self.facts, RDF.type, things)
        return {thing for thing, kind in types if kind in classes}

    def playlists_among(self, things: Iterable[str]) -> set[IRI]:
        """Return a set that holds the playlists among these things, and perhaps other playlists."""
        if self.only is None:
            return self.playlists
        listed = list(things)
        is_few = len(listed) <= PROBED
        return (
            self.of_classes(listed, PBO.Playlist)
            if is_few
            else _playlists(self.facts.unrestricted())
        )

    def works_among(self, things: Collection[str]) -> set[IRI]:
        """Return a set that holds the works among these things, and perhaps other works."""
        is_few = self.only is not None and len(things) <= PROBED
        return self.of_classes(things, *WORK_CLASSES) if is_few else self.works

    def tracks_among(self, things: Collection[str]) -> set[IRI]:
        if len(things) <= PROBED:
            return self.of_classes(things, MO.Track)
        return instances_of(self.facts, MO.Track).intersection(things)

    @cached_property
    def playlists(self) -> set[IRI]:
        return instances_of(self.facts, PBO.Playlist) - self.generated_lists

    @cached_property
    def works(self) -> set[IRI]:
        """All tracks, albums and playlists, as opposed to those who make them."""
        return instances_of(self.facts, *WORK_CLASSES)

    @cached_property
    def friends(self) -> list[Row]:
        """Rows of (listener, friend), for friends whom everyone may see.

        A friend's part of a score would tell what they play.
        """
        pairs, unseen = links_of(self.facts, FOAF.knows, self.only), self.facts.unshared(LN.Member)
        return [(one, other) for one, other in pairs if one != other and other not in unseen]

    @cached_property
    def dismissals(self) -> list[Row]:
        """Rows of (listener, dismissed thing), with the thing under the IRI that was stated."""
        return links_of(self.facts, LN.dismissed, self.only)

    @cached_property
    def dismissed(self) -> list[Row]:
        """Rows of (listener, thing never to offer): what they dismissed, or said is not music."""
        return self.aliases.canonical_rows([*self.dismissals, *self._not_music])

    @cached_property
    def _not_music(self) -> list[Row]:
        corrections = self.corrections.items()
        return [(who, thing) for who, own in corrections for thing in sorted(own.left_out)]

    @cached_property
    def _own_aliases(self) -> list[Row]:
        """Rows of (listener, artist whom they have said is another)."""
        return [(who, alias) for who, own in self.corrections.items() for alias in own.counts_as]

    @cached_property
    def followed(self) -> set[Row]:
        """The pairs of a listener and an artist whom they follow."""
        return set(self.aliases.canonical_rows(links_of(self.facts, LN.follows, self.only)))

    @cached_property
    def ignorings(self) -> list[Row]:
        """Rows of (listener, artist to leave out of their taste), under the IRI that was stated."""
        return links_of(self.facts, LN.ignores, self.only)

    @cached_property
    def ignored(self) -> set[Row]:
        return set(self.aliases.canonical_rows(self.ignorings))

    def without_ignored(self, plays: list[Play]) -> list[Play]:
        """Return these plays without placeholders and artists that their listener ignores.

        Nor does a playlist or a rating bring back an artist whom they have corrected away.
        """
        ignored = self.ignored.union(self._not_music, self._own_aliases)
        nobody = self.placeholders.untrained
        plays = [play for play in plays if play[1] not in nobody]
        return [play for play in plays if play[:2] not in ignored] if ignored else plays

    @cached_property
    def placeholders(self) -> Placeholders:
        return placeholders_in(self.facts)

    @cached_property
    def also_known(self) -> list[Row]:
        """Rows of (listener, artist), where their own data gives it as an artist whom they play."""
        stated = links_of(self.facts, LN.alsoKnows, self.only)
        return self.aliases.canonical_rows([*stated, *self._own_aliases])

    @cached_property
    def dismissed_with(self) -> list[Row]:
        """Rows of (listener, work, dismissed thing), for artists' works and albums' tracks."""
        things = self.aliases.every({thing for _, thing in self.dismissals})
        made = self.aliases.canonical_rows(rows_for(self.facts, "extract/works-by", artist=things))
        works = grouped(
            [*((artist, work) for work, artist in made), *links_of(self.facts, MO.track, things)]
        )
        return [
            (listener, work, thing)
            for listener, thing in self.dismissals
            for work in works[self.aliases.of(thing)]
        ]


def rating_of(facts: Facts, listener: str, item: str) -> Rated | None:
    return next((each for each in Activity(facts, [listener]).ratings if each.item == item), None)
