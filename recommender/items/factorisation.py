"""MF, TMF and WTMF (Vall et al. 2015): three choices of terms for one solver."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recommender.arrays import Floats, Floats32, Indices, Sparse, row_of
from recommender.datasets import Listening, Profiles
from recommender.explanation import ReasonKind
from recommender.items.liking import relative
from recommender.items.scorer import Terms
from recommender.items.settings import ArtistSettings
from recommender.sparse import owners, with_values
from recommender.threads import Runner

LISTENERS, ARTISTS, TAGS = range(3)


def confidence(counts: Floats, strength: float) -> Floats:
    """The weight of an observed count (Eq. 2)."""
    return 1 + strength * np.log1p(counts)


def _tag_cells(counts: Floats, strength: float, weighted: bool) -> tuple[Floats, Floats]:
    """Weights and targets: WTMF fits ones with confidence (Eq. 6), TMF the raw counts (Eq. 4)."""
    ones = np.ones_like(counts)
    return (confidence(counts, strength), ones) if weighted else (ones, counts)


@dataclass(frozen=True)
class Factorisation:
    """Keeps no listener's factors: each is solved exactly from their plays and tags when needed.

    So a new listener is served like a known one, and a score is linear in the listener's
    entries: with A their normal matrix, entry j adds (weight × target) Q_a A⁻¹ F_j.
    """

    artist_factors: Floats32
    tag_factors: Floats32
    regularisation: float
    settings: ArtistSettings

    @cached_property
    def _artists(self) -> Floats:
        return self.artist_factors.astype(np.float64)

    @cached_property
    def _shared(self) -> Floats:
        tags = self.tag_factors.astype(np.float64)
        shared: Floats = self._artists.T @ self._artists + self._tag_weight * tags.T @ tags
        return shared + self.regularisation * np.eye(len(shared))

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(self._shared).astype(np.float64, copy=False)

    @property
    def _tag_weight(self) -> float:
        return 0.0 if self.settings.engine == "mf" else self.settings.listener_tag_weight

    def _entries(
        self, profiles: Profiles, row: int
    ) -> tuple[Indices, Indices, Floats, Floats, Floats]:
        """The listener's artists and tags; their factors, extra weights and weighted targets."""
        settings, strength = self.settings, self._tag_weight
        artists, plays = row_of(profiles.plays, row)
        tags, uses = row_of(profiles.tags, row)
        if not strength:
            tags, uses = tags[:0], uses[:0]
        trust = confidence(
            relative(plays) if settings.relative_plays else plays, settings.play_confidence
        )
        weights, targets = _tag_cells(
            uses, settings.listener_tag_confidence, settings.engine != "tmf"
        )
        extra = np.concatenate([trust - 1, strength * (weights - 1)])
        pull = np.concatenate([trust, strength * weights * targets])
        own = np.vstack([self._artists[artists], self.tag_factors[tags]])
        return artists, tags, own, extra, pull

    def _solve(self, own: Floats, extra: Floats, vectors: Floats) -> Floats:
        """A⁻¹ times each of some vectors, given as rows."""
        if len(own) >= own.shape[1]:
            return np.asarray(
                np.linalg.solve(self._shared + own.T * extra @ own, vectors.T).T, np.float64
            )
        # With fewer entries than factors, the same solve is smaller in the entries' space.
        spread = own @ self._inverse
        inner = np.linalg.solve(np.eye(len(own)) + spread @ own.T * extra, spread @ vectors.T)
        solved: Floats = vectors @ self._inverse - inner.T * extra @ spread
        return solved

    def fold_in(self, profiles: Profiles, row: int) -> Floats:
        """The factors that minimise the cost for one listener."""
        _, _, own, extra, pull = self._entries(profiles, row)
        factors: Floats = self._solve(own, extra, (pull @ own)[None])[0]
        return factors

    def scores(self, profiles: Profiles, rows: range) -> Floats:
        return np.array([self.fold_in(profiles, row) for row in rows]) @ self._artists.T

    def terms(self, profiles: Profiles, row: int, items: Indices) -> list[Terms]:
        artists, tags, own, extra, pull = self._entries(profiles, row)
        contributions = self._solve(own, extra, self._artists[items]) @ own.T * pull
        return [
            Terms(ReasonKind.PLAYED_ARTIST, artists, contributions[:, : len(artists)]),
            Terms(ReasonKind.USED_TAG, tags, contributions[:, len(artists) :]),
        ]


def largest_singular_value(matrix: Sparse) -> float:
    """By power iteration, which needs no random start for a matrix with no negative entry."""
    vector: Floats = np.ones(matrix.shape[1])
    value = 0.0
    for _ in range(20 if matrix.nnz else 0):
        vector = np.asarray(matrix.T @ (matrix @ (vector / np.linalg.norm(vector))))
        value = float(np.sqrt(np.linalg.norm(vector)))
    return value


def fit_factorisation(
    data: Listening,
    settings: ArtistSettings,
    seed: int,
    progress: Callable[[int], None] = lambda iteration: None,
    cluster: Runner | None = None,
) -> Factorisation:
    # Imported here because ranking needs no compiled code, and loading numba takes 0.3 s.
    from recommender.items.solver import Term, factorise

    plays = data.profiles.plays
    played = relative(plays.data, owners(plays)) if settings.relative_plays else plays.data
    trust = with_values(plays, confidence(played, settings.play_confidence))
    terms = [Term(LISTENERS, ARTISTS, 1.0, trust, np.ones(plays.nnz))]
    for group, counts, strength, weight in (
        (
            LISTENERS,
            data.profiles.tags,
            settings.listener_tag_confidence,
            settings.listener_tag_weight,
        ),
        (ARTISTS, data.artist_tags, settings.artist_tag_confidence, settings.artist_tag_weight),
    ):
        if weight and counts.nnz and settings.engine != "mf":
            weights, targets = _tag_cells(counts.data, strength, settings.engine != "tmf")
            terms.append(Term(group, TAGS, weight, with_values(counts, weights), targets))
    regularisation = settings.regularisation
    if settings.regularisation_cap and plays.nnz:
        # At the largest singular value of the weighted plays, the best factors are all zero.
        collapse = largest_singular_value(trust)
        regularisation = min(regularisation, settings.regularisation_cap * collapse)
    _, artists, tags = factorise(
        [len(data.profiles.listeners), len(data.artists), len(data.tags)],
        terms,
        settings.factors,
        regularisation,
        settings.iterations,
        settings.steps,
        seed,
        progress,
        cluster,
    )
    return Factorisation(artists, tags, regularisation, settings)
