"""Holding out some of the songs that listeners play or playlists hold."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from recommender.arrays import Sparse
from recommender.datasets import Listening, Profiles, TrackProfiles
from recommender.evaluation.artists import hold_out
from recommender.sparse import moved_columns, with_values, within, without
from recommender.track_listening import TrackListening


@dataclass(frozen=True)
class Music:
    """Everyone's listening, by artist and by song."""

    artists: Listening
    tracks: TrackListening

    @property
    def dealt(self) -> Sparse:
        """The plays that can be held out. A rated album's other tracks would give one away."""
        return without(self.tracks.profiles.plays, self.tracks.liked)


@dataclass(frozen=True)
class TrackSplit:
    training: Music
    profiles: TrackProfiles
    """Whom to rank for: the listeners, or a fan of what is left of each playlist."""
    test: Sparse
    """Those × songs."""


def _less(plays: Sparse, fewer: Sparse) -> Sparse:
    left = csr_array(plays - fewer)
    left = with_values(left, np.maximum(left.data, 0))
    left.eliminate_zeros()
    left.sort_indices()
    return left


def _by_artist(music: Music, makers: Sparse) -> Sparse:
    """From the columns of the songs' artists to those of the artist engines."""
    artists = music.artists.artists
    return moved_columns(makers, artists.rows(music.tracks.repertoire.artists), len(artists))


def _reduced(music: Music, tracks: TrackListening) -> Music:
    """With these fewer plays of songs, which their artists' counts must not give away."""
    lost = _less(music.tracks.profiles.plays, tracks.profiles.plays) @ tracks.repertoire.makers
    before = music.artists.profiles.plays
    left = _less(before, _by_artist(music, lost))
    artists = hold_out(music.artists, without(before, left)).training
    profiles = replace(artists.profiles, plays=left)
    return Music(
        replace(artists, profiles=profiles),
        replace(tracks, makers=_less(tracks.makers, lost), of_artists=profiles),
    )


def hold_out_plays(music: Music, cells: Sparse) -> TrackSplit:
    """Take these (listener, song) cells out of the plays, and out of those listeners' playlists."""
    old, test = music.tracks, within(music.dealt, cells)
    listed = without(old.listed, csr_array(old.owned.T @ test))
    training = _reduced(music, replace(old, counted=without(old.counted, test), listed=listed))
    return TrackSplit(training, training.tracks.profiles, test)


def hold_out_entries(music: Music, cells: Sparse) -> TrackSplit:
    """Take these (playlist, song) cells out of the playlists, and out of their makers' plays."""
    old, test = music.tracks, within(music.tracks.listed, cells)
    listed, counted = without(old.listed, test), without(old.counted, old.owned @ test)
    training = _reduced(music, replace(old, counted=counted, listed=listed))
    makers, data = listed @ old.repertoire.makers, training.artists
    makers.sort_indices()

    def nothing(width: int) -> Sparse:
        return csr_array((len(old.playlists), width))

    of_artists = Profiles(
        old.playlists,
        _by_artist(music, makers),
        nothing(len(data.tags)),
        nothing(len(data.artists)),
        nothing(len(data.profiles.listeners)),
    )
    barred = nothing(listed.shape[1])
    fans = TrackProfiles(old.playlists, listed, nothing(0), barred, nothing(0), makers, of_artists)
    return TrackSplit(training, fans, test)
