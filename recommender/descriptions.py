"""What follows from the tracks in playlists: their descriptions, and their listeners' genres."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.arrays import Sparse
from recommender.datasets import Catalogue


def present(matrix: Sparse) -> Sparse:
    """1 for each stored entry, with sorted indices."""
    ones = csr_array(
        (np.ones(matrix.nnz), matrix.indices.copy(), matrix.indptr), shape=matrix.shape
    )
    ones.sort_indices()
    return ones


@dataclass(frozen=True)
class DescriptionSources:
    """Where a catalogue's descriptions come from, so that it can be described with fewer tracks."""

    of_playlists: Sparse
    """Playlists × descriptions: those of the playlist itself."""
    of_tracks: Sparse
    """Tracks × descriptions."""
    inference: Sparse
    """Descriptions × descriptions: what the ontology infers from each, itself included."""

    def describe(self, playlist_tracks: Sparse) -> tuple[Sparse, Sparse]:
        """The stated and the widened descriptions of playlists with these tracks."""
        stated = present(self.of_playlists + playlist_tracks @ self.of_tracks)
        return stated, present(stated @ self.inference)


def listened_genres(catalogue: Catalogue, listened: Sparse) -> Sparse:
    """Listeners × genres: how many playlists of the genre they rated or own (Eq. 6)."""
    genres = present(listened) @ present(catalogue.playlist_tracks @ catalogue.track_genres)
    genres.sort_indices()
    return genres
