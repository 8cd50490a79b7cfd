"""Builds the artist engines' matrices."""

from collections import Counter
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import chain

import numpy as np

from linernotes.kg.extraction.activity import PROBED, Activity
from linernotes.kg.extraction.background import background_plays
from linernotes.kg.extraction.descriptions import Descriptions, Pairs, keys_of
from linernotes.kg.extraction.tag_meanings import meanings_of
from linernotes.kg.extraction.tag_weights import Weighted, votes_of
from linernotes.kg.store.reading.lookups import grouped, instances_of
from linernotes.kg.terms import ARTIST_CLASSES
from linernotes.ontology.namespaces import IRI, TAGS
from linernotes.queries.binder import bind
from linernotes.recommender.arrays import Sparse, Vocabulary, matrix_of, ones_of
from linernotes.recommender.datasets import Listening, Profiles, with_totals
from linernotes.recommender.play_table import PlayTable
from linernotes.recommender.sparse import without


def description_keys(described: Mapping[IRI, Pairs], artists: set[IRI]) -> list[tuple[IRI, str]]:
    """Return a row of (artist, key) for each description of these artists."""
    keys = cache(keys_of)
    return [(each, key) for each in artists & described.keys() for key in keys(described[each])]


def _typed_artists(activity: Activity) -> set[IRI]:
    return set(map(activity.aliases.of, instances_of(activity.facts, *ARTIST_CLASSES)))


def artists_among(activity: Activity, things: set[IRI]) -> set[IRI]:
    """Return those of some canonical IRIs that have an artist's class, under any alias."""
    if len(things) > PROBED:
        return _typed_artists(activity) & things
    aliases = activity.aliases
    return set(map(aliases.of, activity.of_classes(aliases.every(things), *ARTIST_CLASSES)))


class Interests:
    """Builds matrices of which artists listeners care for, and how much.

    Play counts say so where there are any. For an artist whom a listener has no count of, each
    track in their own playlists, each album that they rated well and a follow stand for one play.
    An artist whom they said not to use counts for nothing, and is still not new to them.
    """

    def __init__(self, activity: Activity) -> None:
        self.activity = activity

    @cached_property
    def descriptions(self) -> Descriptions:
        return Descriptions(self.activity)

    @cached_property
    def plays(self) -> list[tuple[IRI, IRI, float]]:
        return self.activity.without_ignored(self._stated_and_implied())

    def _stated_and_implied(self) -> list[tuple[IRI, IRI, float]]:
        activity = self.activity
        tracks = grouped((playlist, track) for playlist, track, _ in activity.entries)
        kept = {(owner, track) for owner, playlist in activity.owned for track in tracks[playlist]}
        kept |= {(rated.listener, rated.item) for rated in activity.ratings if rated.liked}
        if not (kept or activity.followed):
            return activity.plays
        implied = Counter(
            (owner, artist) for owner, work in kept for artist in activity.makers[work]
        )
        implied.update(activity.followed)
        return activity.plays + [
            (owner, artist, count)
            for (owner, artist), count in implied.items()
            if artist not in activity.played[owner]
        ]

    @cached_property
    def _background(self) -> PlayTable:
        activity = self.activity
        is_wanted = activity.background and activity.has_background_lists
        return background_plays(activity.facts) if is_wanted else PlayTable()

    def with_background(self, plays: Sparse, listeners: Vocabulary, artists: Vocabulary) -> Sparse:
        """Return `plays` with the background's counts added, which replace their implied plays."""
        if not self._background.listeners:
            return plays
        counted = self._background.matrix(listeners, artists, self.activity.aliases.canonical)
        if self.activity.ignored:
            counted = without(counted, ones_of(self.activity.ignored, listeners, artists))
        return counted + without(plays, counted) if plays.nnz else counted

    def _listeners(self) -> Vocabulary:
        activity = self.activity
        done = self.plays, activity.taggings, activity.tag_counts, activity.ignored
        active = (row[0] for rows in done for row in rows)
        return Vocabulary(activity.listeners(chain(active, map(IRI, self._background.listeners))))

    def listening(self) -> Listening:
        """Return everyone's plays and tags, over all played, tagged or described artists."""
        taggings, works = self.activity.taggings, self.activity.works
        weights, counts = self.activity.tag_weights, self.activity.tag_counts
        described = self.descriptions.of_artists()
        known = {artist for _, artist, _ in self.plays} | {thing for _, thing, _ in taggings}
        known.update(thing for thing, _, _ in weights)
        known |= described.keys() & _typed_artists(self.activity) if described else set()
        known.update(map(self.activity.aliases.of, self._background.artists))
        known -= self.activity.placeholders.untrained
        listeners, artists = self._listeners(), Vocabulary(known - works)
        tags = Vocabulary(chain((row[2] for row in taggings), (row[1] for row in weights + counts)))
        names = listeners, artists, tags
        rows = np.column_stack([names[at].rows(row[at] for row in taggings) for at in range(3)])
        stated = description_keys(described, known)
        descriptions = Vocabulary(key for _, key in stated)
        weighed = matrix_of(weights, artists, tags) if weights else None
        return Listening(
            artists,
            tags,
            with_totals(
                matrix_of(((thing, tag, 1) for _, thing, tag in taggings), artists, tags), weighed
            ),
            self.profiles(artists, tags, listeners),
            rows[np.lexsort(rows.T[::-1])],
            descriptions,
            ones_of(stated, artists, descriptions),
            self.descriptions.ranks(),
            weighed,
            matrix_of(counts, listeners, tags) if counts else None,
            meanings_of(self.activity.facts, self.descriptions, descriptions),
        )

    def new_taggings(self, artists: Vocabulary, newcomers: int, tags: Vocabulary) -> list[Weighted]:
        """Return the votes for each artist and tag of which a model was trained without either.

        The last `newcomers` of its `artists` came after the training.
        """
        activity = self.activity
        rows = activity.facts.select(bind("extract/tagged-things"))
        tagged = {activity.aliases.of(thing) for (thing,) in rows if type(thing) is IRI}
        unknown = {thing for thing in tagged if thing not in artists} - activity.placeholders.every
        new = artists_among(activity, unknown)
        new -= activity.works_among(new)
        new.update(tagged.intersection(artists.keys[len(artists) - newcomers :]))
        taggings = activity.taggings_on(new)
        weights = activity.tag_weights_of(thing=activity.aliases.every(new))
        used = {row[2] for row in taggings} | {row[1] for row in weights}
        new_tags = [tag for tag in used | instances_of(activity.facts, TAGS.Tag) if tag not in tags]
        taggings |= activity.taggings_with(new_tags)
        weights += [row for row in activity.tag_weights_of(tag=new_tags) if row[0] not in new]
        return [row for row in votes_of(taggings, weights) if row[0] in artists or row[0] in new]

    def profiles(self, artists: Vocabulary, tags: Vocabulary, people: Vocabulary) -> Profiles:
        """Return the listeners' rows in a model's columns, leaving out what the model lacks."""
        activity, listeners = self.activity, self._listeners()
        # An album rated poorly is no sign of interest, but its artist is not new either.
        heard = [
            (rated.listener, artist)
            for rated in activity.ratings
            for artist in activity.makers[rated.item]
        ]
        used = ((listener, tag, 1) for listener, _, tag in activity.taggings)
        counts = matrix_of(activity.tag_counts, listeners, tags) if activity.tag_counts else None
        return Profiles(
            listeners,
            self.with_background(matrix_of(self.plays, listeners, artists), listeners, artists),
            with_totals(matrix_of(used, listeners, tags), counts),
            matrix_of(
                (
                    (who, what, 1)
                    for who, what in {
                        *activity.dismissed,
                        *activity.also_known,
                        *activity.ignored,
                        *heard,
                    }
                ),
                listeners,
                artists,
            ),
            matrix_of(((who, friend, 1) for who, friend in activity.friends), listeners, people),
        )
