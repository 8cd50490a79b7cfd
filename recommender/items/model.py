"""A trained artist engine, with all that ranking and explaining need."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from linernotes.recommender.arrays import Floats, Indices, Sparse, Vocabulary, no_rows, row_of
from linernotes.recommender.datasets import Listening, Profiles
from linernotes.recommender.explanations.breakdown import ScoreBreakdown
from linernotes.recommender.facet import Facet
from linernotes.recommender.items.facets.dealing import Quotas
from linernotes.recommender.items.facets.likeness import Likeness
from linernotes.recommender.items.facets.salient_tags import salient_tags
from linernotes.recommender.items.facets.taste import Taste, taste_of
from linernotes.recommender.items.facets.traits import Traits, traits_of
from linernotes.recommender.items.factorisation.wtmf import Factorisation, fit_factorisation
from linernotes.recommender.items.reasons.artist_reasons import ArtistReasons, features_of
from linernotes.recommender.items.reasons.overlap import Features
from linernotes.recommender.items.reasons.score_terms import breakdown_of
from linernotes.recommender.items.scorers.blend import Blend, Part, Scorer
from linernotes.recommender.items.scorers.content_similarity import (
    ContentSimilarity,
    fit_content_similarity,
)
from linernotes.recommender.items.scorers.ease import Ease, fit_ease
from linernotes.recommender.items.scorers.friends import Friends, fit_friends
from linernotes.recommender.items.scorers.kinship import Kinship, kinship_of, ranks_of
from linernotes.recommender.items.scorers.popularity import Popularity, fit_popularity
from linernotes.recommender.items.scorers.property_weights import (
    description_weights,
    learn_property_weights,
)
from linernotes.recommender.items.settings import ArtistSettings
from linernotes.recommender.parallel.threads import Runner
from linernotes.recommender.sparse import column_counts


@dataclass(frozen=True)
class ArtistModel:
    settings: ArtistSettings
    listeners: Vocabulary
    artists: Vocabulary
    tags: Vocabulary
    descriptions: Vocabulary
    popularity: Popularity
    factorisation: Factorisation | None
    ease: Ease | None
    content_similarity: ContentSimilarity | None
    friends: Friends | None
    artist_tags: Sparse
    artist_descriptions: Sparse
    salient: Sparse
    """Artists × tags: the weight of each artist's most distinctive tags."""
    traits: Traits
    typical_plays: float
    players: int
    """How many of the listeners play anything."""
    newcomers: int = 0
    """How many artists, the last ones, were folded in after the training."""
    withheld: Indices = field(default_factory=no_rows)
    """The artists who count for those who play them, but are offered to nobody."""
    kinship: Kinship | None = None
    property_weights: Mapping[str, float] = field(default_factory=dict)
    """How much each property counts in content similarity, where that could be learnt."""

    def withheld_from(self, listener: str) -> Indices:
        return self.withheld

    @cached_property
    def audiences(self) -> Indices:
        """How many listeners played each artist at the training."""
        return np.rint(self.popularity.shares * self.players).astype(np.int64)

    @property
    def items(self) -> Vocabulary:
        return self.artists

    @property
    def method(self) -> str:
        return self.settings.engine

    @cached_property
    def _features(self) -> Features:
        return features_of(self.traits)

    @cached_property
    def _salient_tags(self) -> Indices:
        return np.flatnonzero(column_counts(self.salient))

    def reasons(self, profiles: Profiles, row: int) -> ArtistReasons:
        return ArtistReasons(
            profiles.listeners[row],
            lambda: self.taste(profiles, row),
            self.listeners,
            self.artists,
            self.tags,
            self.friends,
            self._salient_tags,
            self.traits,
            self._features,
        )

    @property
    def likeness(self) -> Likeness:
        factors = self.factorisation.artist_factors if self.factorisation else None
        return Likeness(self.traits.of_artists, factors, self.audiences)

    def taste(self, profiles: Profiles, row: int) -> Taste:
        """Return a listener's taste. The last listener's is cached with the profiles."""
        cached: tuple[Traits, int, Taste] | None = profiles.solved.get(Taste)
        if cached is None or cached[0] is not self.traits or cached[1] != row:
            played = row_of(profiles.plays, row)
            taste = taste_of(self.artists, self.traits, self.likeness, *played)
            cached = profiles.solved[Taste] = self.traits, row, taste
            profiles.solved[Facet, row] = self.traits, taste.facets
        return cached[2]

    def facets(self, profiles: Profiles, row: int) -> tuple[Facet, ...]:
        """Return a listener's facets alone. They are small, so every listener's stay cached."""
        cached: tuple[Traits, tuple[Facet, ...]] | None = profiles.solved.get((Facet, row))
        return (
            cached[1] if cached and cached[0] is self.traits else self.taste(profiles, row).facets
        )

    def diversified(
        self, profiles: Profiles, row: int, scores: Floats, candidates: Indices
    ) -> Indices:
        """Return all the candidates, in the order that breaks ties."""
        return candidates[np.argsort(self.artists.tie_breakers[candidates], kind="stable")]

    def quotas(self, profiles: Profiles, row: int) -> Quotas | None:
        """Return the places due to a listener's facets. The paper's engines give them none."""
        if self.settings.engine != "blend" or not self.settings.facet_places:
            return None
        shares = [facet.share for facet in self.taste(profiles, row).facets]
        return Quotas(shares, self.settings.facet_places)

    def facet_of(self, profiles: Profiles, row: int, items: Indices) -> Indices:
        return self.taste(profiles, row).facet_of(items)

    def familiar(self, profiles: Profiles, row: int) -> Indices:
        return no_rows()

    def breakdown(
        self, scorer: Scorer, profiles: Profiles, row: int, scores: Floats, items: Indices
    ) -> ScoreBreakdown:
        return breakdown_of(
            [self.artists[item] for item in items.tolist()],
            scores[items],
            scorer.terms(profiles, row, items),
            self.reasons(profiles, row).sources(items),
        )

    @property
    def scorer(self) -> Scorer:
        settings = self.settings
        base = self.factorisation or self.popularity
        parts: list[tuple[float, Part | None]] = [
            (settings.neighbour_weight, self.ease),
            (settings.description_weight, self.content_similarity),
            (settings.kinship_weight, self.kinship if len(self.descriptions) else None),
            (settings.friend_weight, self.friends),
        ]
        return Blend(base, [(weight, part) for weight, part in parts if part])


def fit(
    data: Listening,
    settings: ArtistSettings,
    seed: int,
    progress: Callable[[int], None] = lambda iteration: None,
    cluster: Runner | None = None,
) -> ArtistModel:
    """Train the artist engine that the settings name, with the parts that have a weight."""
    plays = data.profiles.plays
    factorisation = ease = content_similarity = kinship = friends = None
    weights: dict[str, float] = {}
    if settings.engine != "popularity":
        factorisation = fit_factorisation(data, settings, seed, progress, cluster)
    if settings.engine == "blend":
        if settings.neighbour_weight:
            ease = fit_ease(plays, settings.neighbour_regularisation)
        if settings.description_weight:
            weights = learn_property_weights(data, seed)
            importance = description_weights(data.descriptions, data.meanings, weights)
            content_similarity = fit_content_similarity(data, importance)
        if settings.kinship_weight:
            audiences = column_counts(plays)
            ranks = ranks_of(data.artists, data.ranks)
            kinship = kinship_of(data.artist_descriptions, ranks, audiences)
        friends = fit_friends(plays) if settings.friend_weight else None
    salient = salient_tags(data.artist_tags, data.meanings.personal_columns(data.tags))
    return ArtistModel(
        settings,
        data.profiles.listeners,
        data.artists,
        data.tags,
        data.descriptions,
        fit_popularity(data.profiles),
        factorisation,
        ease,
        content_similarity,
        friends,
        data.artist_tags,
        data.artist_descriptions,
        salient=salient,
        traits=traits_of(
            data.tags, salient, data.descriptions, data.artist_descriptions, data.meanings
        ),
        typical_plays=float(np.median(plays.data)) if plays.nnz else 1.0,
        kinship=kinship,
        property_weights=weights,
        players=int(np.count_nonzero(np.diff(plays.indptr))),
    )
