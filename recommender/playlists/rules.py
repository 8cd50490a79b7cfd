"""The rules that a composed playlist keeps, each a small step over tracks in order of merit."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from recommender.arrays import Indices, Sparse
from recommender.playlists.model import PlaylistModel
from recommender.playlists.profile import Profile
from recommender.sparse import entries


class Quota:
    """At most `limit` tracks from any one group, given as a matrix of tracks × groups."""

    def __init__(self, groups: Sparse, limit: int) -> None:
        self._starts, self._members, self._limit = groups.indptr, groups.indices, limit
        self._taken: Counter[int] = Counter()

    def allows(self, track: int) -> bool:
        return all(self._taken[group] < self._limit for group in self._groups(track))

    def take(self, track: int) -> None:
        self._taken.update(self._groups(track))

    def _groups(self, track: int) -> list[int]:
        groups: list[int] = self._members[self._starts[track] : self._starts[track + 1]].tolist()
        return groups


def few_tracks_per_artist(model: PlaylistModel) -> Quota:
    return Quota(model.catalogue.track_artists, model.settings.tracks_per_artist)


def one_version_per_song(model: PlaylistModel) -> Quota:
    return Quota(model.track_songs, 1)


def dismissed(profile: Profile, tracks: Indices) -> NDArray[np.bool_]:
    """Which tracks the listener said "not this" to."""
    return np.isin(tracks, profile.barred_tracks)


def already_held(model: PlaylistModel, profile: Profile, tracks: Indices) -> NDArray[np.bool_]:
    """Which tracks the listener has in a playlist, in this version or another."""
    held = entries(model.catalogue.playlist_tracks, profile.held)[1]
    found = np.isin(tracks, held)
    if model.settings.one_version and len(held):
        positions, songs, _ = entries(model.track_songs, tracks)
        found[positions[np.isin(songs, entries(model.track_songs, held)[1])]] = True
    return found


def select(model: PlaylistModel, tracks: Iterable[int], count: int) -> list[int]:
    """The positions of the first `count` tracks that keep within the quotas."""
    quotas = []
    if model.settings.tracks_per_artist:
        quotas.append(few_tracks_per_artist(model))
    if model.settings.one_version:
        quotas.append(one_version_per_song(model))
    chosen: list[int] = []
    for position, track in enumerate(tracks):
        if len(chosen) >= count:
            break
        if all(quota.allows(track) for quota in quotas):
            chosen.append(position)
            for quota in quotas:
                quota.take(track)
    return chosen
