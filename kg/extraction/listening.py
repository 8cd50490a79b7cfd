"""The artist engines' matrices."""

from collections import Counter
from functools import cached_property

from kg.extraction.activity import Activity
from kg.store.lookups import grouped
from ontology.namespaces import IRI
from recommender.arrays import Vocabulary, matrix_of
from recommender.datasets import Listening, Profiles
from recommender.ratings import COMMON_SCALE

_LIKED = sum(COMMON_SCALE) / 2


class Interests:
    """Which artists listeners care for, and how much.

    Play counts say so where there are any. For an artist whom a listener has no count of, each
    track in their own playlists and each album that they rated well stands for one play.
    """

    def __init__(self, activity: Activity) -> None:
        self._activity = activity

    @cached_property
    def _plays(self) -> list[tuple[IRI, IRI, float]]:
        activity = self._activity
        tracks = grouped((playlist, track) for playlist, track, _ in activity.entries)
        kept = {(owner, track) for owner, playlist in activity.owned for track in tracks[playlist]}
        kept |= {
            (rated.listener, rated.item)
            for rated in activity.ratings
            if sum(rated.values.values()) / len(rated.values) >= _LIKED
        }
        if not kept:
            return activity.plays
        counted = {(listener, artist) for listener, artist, _ in activity.plays}
        implied = Counter(
            (owner, artist) for owner, work in kept for artist in activity.makers[work]
        )
        return activity.plays + [
            (*pair, count) for pair, count in implied.items() if pair not in counted
        ]

    def listening(self) -> Listening:
        """Everyone's plays and tags, over every artist who has either."""
        taggings, works = self._activity.taggings, self._activity.works
        of_artists = [(thing, tag, 1) for _, thing, tag in taggings if thing not in works]
        played = {artist for _, artist, _ in self._plays} - works
        artists = Vocabulary(played | {artist for artist, _, _ in of_artists})
        tags = Vocabulary(tag for _, _, tag in taggings)
        artist_tags = matrix_of(of_artists, artists, tags)
        return Listening(artists, tags, artist_tags, self.profiles(artists, tags))

    def profiles(self, artists: Vocabulary, tags: Vocabulary) -> Profiles:
        """The listeners' rows, in the columns of a model. What it doesn't know is left out."""
        activity = self._activity
        active = [row[0] for rows in (self._plays, activity.taggings) for row in rows]
        listeners = Vocabulary(active if activity.only is None else activity.only)
        # An album rated poorly is no sign of interest, but its artist is not new either.
        heard = [
            (rated.listener, artist)
            for rated in activity.ratings
            for artist in activity.makers[rated.item]
        ]
        return Profiles(
            listeners,
            matrix_of(self._plays, listeners, artists),
            matrix_of(
                ((listener, tag, 1) for listener, _, tag in activity.taggings), listeners, tags
            ),
            matrix_of(
                ((who, what, 1) for who, what in {*activity.dismissed, *heard}), listeners, artists
            ),
        )
