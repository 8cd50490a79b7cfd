"""Holding out ratings, playlists or tracks, with all that is derived from them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, diags_array

from recommender.arrays import Sparse
from recommender.datasets import Catalogue, Tastes
from recommender.descriptions import DescriptionSources, listened_genres
from recommender.sparse import pattern, within, without


@dataclass(frozen=True)
class Library:
    """What the playlist recommender trains on."""

    catalogue: Catalogue
    tastes: Tastes
    sources: DescriptionSources

    @property
    def rated(self) -> Sparse:
        """Listeners × playlists: 1 for a rating on any attribute."""
        return pattern(sum(self.tastes.ratings.values(), 0 * self.tastes.owned))

    @property
    def entries(self) -> Sparse:
        """Playlists × tracks: what listeners put in their playlists. Albums are left out."""
        return pattern(_keeping(self.tastes.owned.sum(axis=0) > 0) @ self.catalogue.playlist_tracks)

    @property
    def owned_tracks(self) -> Sparse:
        """Listeners × tracks: 1 for a track in a playlist of theirs."""
        return pattern(self.tastes.owned @ self.catalogue.playlist_tracks)


def _keeping(kept: np.ndarray) -> Sparse:
    """The matrix whose product with another empties the rows, or columns, not kept."""
    return csr_array(diags_array(kept.astype(np.float64)))


def without_ratings(library: Library, cells: Sparse) -> Library:
    """A rating leaves with all its attributes, and with any other tie to that playlist."""
    tastes = library.tastes
    left = replace(
        tastes,
        ratings={name: without(given, cells) for name, given in tastes.ratings.items()},
        owned=without(tastes.owned, cells),
        dismissed_playlists=without(tastes.dismissed_playlists, cells),
        played_albums=without(tastes.played_albums, cells),
    )
    return _rederived(replace(library, tastes=left), cells @ library.catalogue.playlist_tracks)


def without_entries(library: Library, cells: Sparse) -> Library:
    """Playlists without these tracks, described afresh by those that are left."""
    catalogue = library.catalogue
    tracks = without(catalogue.playlist_tracks, cells)
    stated, widened = library.sources.describe(tracks)
    smaller = replace(catalogue, playlist_tracks=tracks, stated=stated, widened=widened)
    return _rederived(replace(library, catalogue=smaller), library.tastes.owned @ cells)


def without_playlists(library: Library, cells: Sparse) -> Library:
    """The playlists in these cells of `owned` lose their tracks, owners and raters."""
    gone = cells.sum(axis=0) > 0
    own = pattern(_keeping(~gone) @ library.sources.of_playlists)
    emptied = without_entries(
        replace(library, sources=replace(library.sources, of_playlists=own)),
        pattern(_keeping(gone) @ library.catalogue.playlist_tracks),
    )
    return without_ratings(
        emptied, pattern((library.rated + library.tastes.owned) @ _keeping(gone))
    )


def _rederived(library: Library, hidden_tracks: Sparse) -> Library:
    """Count genres again, and drop the plays that hearing the hidden tracks would have made."""
    catalogue, tastes = library.catalogue, library.tastes
    left = replace(
        tastes,
        genres=listened_genres(catalogue, library.rated + tastes.owned),
        plays=without(tastes.plays, hidden_tracks @ catalogue.track_artists),
    )
    return replace(library, tastes=left)


def lost_tracks(whole: Library, training: Library) -> Sparse:
    """Listeners × tracks: held out of their playlists, and in none that they still have."""
    return without(whole.owned_tracks, training.owned_tracks)


def lost_ratings(whole: Library, cells: Sparse) -> Sparse:
    """The held-out overall ratings."""
    return within(whole.tastes.ratings["overall"], cells)
