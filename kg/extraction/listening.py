"""The artist engines' matrices."""

from collections import Counter
from functools import cached_property

import numpy as np

from kg.extraction.activity import Activity
from kg.extraction.descriptions import Descriptions, keys_of
from kg.store.lookups import grouped, instances_of
from kg.terms import ARTIST_CLASSES
from ontology.namespaces import IRI
from recommender.arrays import Vocabulary, matrix_of
from recommender.datasets import Listening, Profiles


class Interests:
    """Which artists listeners care for, and how much.

    Play counts say so where there are any. For an artist whom a listener has no count of, each
    track in their own playlists and each album that they rated well stands for one play.
    """

    def __init__(self, activity: Activity) -> None:
        self._activity = activity

    @cached_property
    def plays(self) -> list[tuple[IRI, IRI, float]]:
        activity = self._activity
        tracks = grouped((playlist, track) for playlist, track, _ in activity.entries)
        kept = {(owner, track) for owner, playlist in activity.owned for track in tracks[playlist]}
        kept |= {(rated.listener, rated.item) for rated in activity.ratings if rated.liked}
        if not kept:
            return activity.plays
        counted = {(listener, artist) for listener, artist, _ in activity.plays}
        implied = Counter(
            (owner, artist) for owner, work in kept for artist in activity.makers[work]
        )
        return activity.plays + [
            (*pair, count) for pair, count in implied.items() if pair not in counted
        ]

    def _listeners(self) -> Vocabulary:
        activity = self._activity
        active = (row[0] for rows in (self.plays, activity.taggings) for row in rows)
        return Vocabulary(active if activity.only is None else activity.only)

    def listening(self) -> Listening:
        """Everyone's plays and tags, over every artist who is played, tagged or described."""
        taggings, works = self._activity.taggings, self._activity.works
        described = Descriptions(self._activity).of_artists()
        known = {artist for _, artist, _ in self.plays} | {thing for _, thing, _ in taggings}
        known |= described.keys() & instances_of(self._activity.facts, *ARTIST_CLASSES)
        listeners, artists = self._listeners(), Vocabulary(known - works)
        tags = Vocabulary(tag for _, _, tag in taggings)
        names = listeners, artists, tags
        rows = np.column_stack([names[at].rows(row[at] for row in taggings) for at in range(3)])
        stated = [
            (artist, key, 1)
            for artist in known & described.keys()
            for key in keys_of(described[artist])
        ]
        descriptions = Vocabulary(key for _, key, _ in stated)
        return Listening(
            artists,
            tags,
            matrix_of(((thing, tag, 1) for _, thing, tag in taggings), artists, tags),
            self.profiles(artists, tags, listeners),
            rows[np.lexsort(rows.T[::-1])],
            descriptions,
            matrix_of(stated, artists, descriptions),
        )

    def profiles(self, artists: Vocabulary, tags: Vocabulary, people: Vocabulary) -> Profiles:
        """The listeners' rows, in the columns of a model. What it doesn't know is left out."""
        activity, listeners = self._activity, self._listeners()
        # An album rated poorly is no sign of interest, but its artist is not new either.
        heard = [
            (rated.listener, artist)
            for rated in activity.ratings
            for artist in activity.makers[rated.item]
        ]
        return Profiles(
            listeners,
            matrix_of(self.plays, listeners, artists),
            matrix_of(
                ((listener, tag, 1) for listener, _, tag in activity.taggings), listeners, tags
            ),
            matrix_of(
                ((who, what, 1) for who, what in {*activity.dismissed, *heard}), listeners, artists
            ),
            matrix_of(((who, friend, 1) for who, friend in activity.friends), listeners, people),
        )
