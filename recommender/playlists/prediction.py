"""Predicting a rating from the most similar playlists that the listener rated."""

import math
from collections.abc import Sequence

import numpy as np

from recommender.arrays import Floats, Indices, row_of
from recommender.datasets import Tastes
from recommender.explanation import Reason, ReasonKind, Scored
from recommender.playlists.baselines import usual_ratings, without_noise
from recommender.playlists.model import PlaylistModel
from recommender.playlists.profile import attribute_weights
from recommender.playlists.reasons import explained, similarity_reason
from recommender.playlists.similarity import compare, hybrid_parts
from recommender.ratings import COMMON_SCALE
from recommender.sparse import ratio

_BLOCK = 64
"""How many playlists are compared with the listener's at once, which bounds the memory."""


class UnratedAttributeError(LookupError):
    """Nobody had rated the attribute when the model was trained."""


def predict(
    model: PlaylistModel,
    tastes: Tastes,
    row: int,
    playlists: Sequence[str],
    attribute: str = "overall",
) -> tuple[Scored, ...]:
    """The rating that the listener would give each playlist, on their own scale.

    This is Sarwar's weighted sum, taken over deviations from a baseline. With the listener's
    mean as the baseline the two are equal, and a poorly rated neighbour shows as a negative term.
    """
    if attribute not in model.baselines:
        raise UnratedAttributeError(f'nobody had rated "{attribute}" when the model was trained')
    baseline, listener = model.baselines[attribute], tastes.listeners[row]
    targets = np.array([model.catalogue.playlists.row(key) for key in playlists], dtype=np.int64)
    rated, ratings = row_of(tastes.ratings[attribute], row)
    usual = usual_ratings(baseline, np.zeros_like(rated), rated, ratings, model.settings)[0]
    lowest, highest = tastes.scales[row].tolist()
    stretch = (highest - lowest) / (COMMON_SCALE[1] - COMMON_SCALE[0])
    surprises = stretch * without_noise(ratings - usual - baseline.reception[rated])
    start = Reason(
        ReasonKind.USUAL_RATING if len(rated) else ReasonKind.AVERAGE_RATING,
        listener,
        lowest + stretch * (float(usual) - COMMON_SCALE[0]),
    )

    def prediction(target: int, nearest: Indices, parts: Floats) -> Scored:
        key = model.catalogue.playlists[target]
        reception = Reason(ReasonKind.RECEPTION, key, stretch * float(baseline.reception[target]))
        pulls: list[float] = parts.sum(axis=1).tolist()
        unclipped = math.fsum([start.contribution, reception.contribution, *pulls])
        score = min(max(unclipped, lowest), highest)
        # An overshoot that is only a rounding error is no reason.
        overshoot = score - unclipped if abs(score - unclipped) > 1e-13 * stretch else 0.0
        fixed = [start, reception, Reason(ReasonKind.SCALE_LIMIT, listener, overshoot)]

        def reason(at: int) -> Reason:
            if at >= len(pulls):
                return fixed[at - len(pulls)]
            evidence = int(rated[nearest[at]])
            return similarity_reason(model, ReasonKind.RATED_PLAYLIST, evidence, target, parts[at])

        return explained(key, score, pulls + [term.contribution for term in fixed], reason)

    weights = attribute_weights(model, tastes, row)
    predictions: list[Scored] = []
    for first in range(0, len(targets), _BLOCK):
        block = targets[first : first + _BLOCK]
        nearest, shares = _neighbourhoods(model, block, rated, weights)
        predictions += map(prediction, block.tolist(), nearest, shares * surprises[nearest, None])
    return tuple(predictions)


def _neighbourhoods(
    model: PlaylistModel, targets: Indices, rated: Indices, weights: Floats
) -> tuple[Indices, Floats]:
    """Each target's K nearest among the rated, and their shares of the weighted sum, in parts."""
    settings = model.settings
    compared = compare(model.raters, model.descriptions, targets, rated, settings.shrinkage)
    parts = hybrid_parts(*compared, weights, settings)
    # Rounded, so that equal similarities tie and the earlier playlist wins.
    similarities = np.where(targets[:, None] == rated, 0.0, parts.sum(axis=2).round(12))
    parts[similarities <= 0] = 0.0
    nearest = np.argsort(-similarities, axis=1, kind="stable")[:, : settings.neighbourhood]
    parts = parts[np.arange(len(targets))[:, None], nearest]
    return nearest, ratio(parts, parts.sum(axis=(1, 2), keepdims=True) + settings.neighbour_damping)
