"""A trained artist engine, with all that ranking and explaining need."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Sparse, Vocabulary
from recommender.artists.context import SalientTags, salient_tags
from recommender.artists.factorisation import Factorisation, fit_factorisation
from recommender.artists.popularity import Popularity, fit_popularity
from recommender.artists.scorer import Scorer
from recommender.artists.settings import ArtistSettings
from recommender.datasets import Listening


@dataclass(frozen=True)
class ArtistModel:
    settings: ArtistSettings
    listeners: Vocabulary
    artists: Vocabulary
    tags: Vocabulary
    popularity: Popularity
    factorisation: Factorisation | None
    artist_tags: Sparse
    salient: SalientTags
    typical_plays: float

    @property
    def scorer(self) -> Scorer:
        return self.factorisation or self.popularity


def fit(
    data: Listening,
    settings: ArtistSettings,
    seed: int,
    progress: Callable[[int], None] = lambda iteration: None,
) -> ArtistModel:
    counts = data.profiles.plays.data
    factorised = settings.engine != "popularity"
    return ArtistModel(
        settings,
        data.profiles.listeners,
        data.artists,
        data.tags,
        fit_popularity(data.profiles),
        fit_factorisation(data, settings, seed, progress) if factorised else None,
        data.artist_tags,
        salient_tags(data.artist_tags),
        float(np.median(counts)) if len(counts) else 1.0,
    )
