"""The playlists that a composition draws from, and how much each one counts."""

from typing import NamedTuple

import numpy as np

from recommender.arrays import Floats, Indices, no_rows, top
from recommender.explanation import LEAST_SCORE
from recommender.playlists.model import CROWD, PlaylistModel
from recommender.playlists.profile import Profile
from recommender.sparse import entries, ratio, sums


class Sources(NamedTuple):
    playlists: Indices
    weights: Floats

    def plus(self, other: "Sources") -> "Sources":
        """A playlist that both have counts for the sum."""
        every, at = np.unique(np.append(self.playlists, other.playlists), return_inverse=True)
        return Sources(every, sums(at, np.append(self.weights, other.weights), len(every)))


NO_SOURCES = Sources(no_rows(), np.empty(0))


def of_their_genres(model: PlaylistModel, profile: Profile) -> Sources:
    """Other people's playlists whose blend of genres is nearest to that of the preferred ones.

    The most similar playlists mostly repeat the listener's artists. These agree on what is
    popular in their genres, which says little until there are many of them.
    """
    settings, curated = model.settings, model.curated
    if profile.continues or not (settings.add_sources and settings.genre_weight and len(curated)):
        return NO_SOURCES
    seeds, genres, shares = entries(model.genre_blends, profile.seeds)
    taste = sums(genres, shares * profile.preferences[seeds], len(model.catalogue.genres)).clip(0)
    cosines = np.asarray(model.curated_blends @ ratio(taste, float(np.linalg.norm(taste))))
    cosines[np.isin(curated, profile.barred_playlists)] = 0.0
    nearest = top(cosines, settings.genre_sources)
    nearest = nearest[cosines[nearest] > 0]
    most = settings.genre_weight * len(curated) / (len(curated) + CROWD)
    weights = most * cosines[nearest] ** settings.genre_power
    return Sources(curated[nearest[weights >= LEAST_SCORE]], weights[weights >= LEAST_SCORE])
