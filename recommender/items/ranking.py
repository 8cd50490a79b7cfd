"""From scores to explained lists, a block of listeners at a time."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from recommender.arrays import Floats, Indices, place_among, row_of, top
from recommender.datasets import Profiles
from recommender.explanation import (
    LEAST_SCORE,
    Ranking,
    Standing,
)
from recommender.grouping import in_blocks
from recommender.items.model import ArtistModel
from recommender.items.reasons import account
from recommender.items.scorer import Scorer
from recommender.threads import single_blas_thread

BLOCK_CELLS = 16_000_000
"""The most scores held at once."""

_SAMPLED = 32


def best_of(scores: Floats, candidates: Indices, count: int) -> Indices:
    """The candidates to recommend, best first. None scores next to nothing."""
    best = candidates[top(scores[candidates], count)]
    return best[scores[best] >= LEAST_SCORE]


def _barred(model: ArtistModel, profiles: Profiles, row: int) -> Indices:
    """The artists that the listener has played or dismissed, and those that nobody is offered."""
    own = (row_of(matrix, row)[0] for matrix in (profiles.plays, profiles.dismissed))
    return np.concatenate([*own, model.withheld])


def _candidates(size: int, barred: Indices) -> Indices:
    allowed = np.ones(size, dtype=bool)
    allowed[barred] = False
    return np.flatnonzero(allowed)


def _contenders(scores: Floats, barred: Indices, count: int) -> Indices:
    """Those candidates that could make the list, found in one pass over the scores.

    The k-th best of a sample is no better than the k-th best of all, so it is a safe floor.
    """
    sample, enough = scores[::_SAMPLED], count + int(np.count_nonzero(barred % _SAMPLED == 0))
    floor = np.partition(sample, -enough)[-enough] if enough <= len(sample) else -np.inf
    above = scores >= floor
    above[barred] = False
    return np.flatnonzero(above)


def _or_fallback(
    model: ArtistModel, scores: Floats, candidates: Indices
) -> tuple[str, Scorer, Floats]:
    """If no new artist would be listed, the engine knows nothing of the listener."""
    if len(candidates) and scores[candidates].max() < LEAST_SCORE:
        return "popularity", model.popularity, model.popularity.shares
    return model.settings.engine, model.scorer, scores


def rank(model: ArtistModel, profiles: Profiles, count: int) -> Iterator[Ranking]:
    """Each listener's best new artists."""
    everyone = range(len(profiles.listeners))
    height = max(1, BLOCK_CELLS // max(len(model.artists), 1))
    for first in everyone[::height]:
        rows, block = everyone[first : first + height], []
        with single_blas_thread():
            for row, own in zip(rows, model.scorer.scores(profiles, rows), strict=True):
                barred = _barred(model, profiles, row)
                candidates = _contenders(own, barred, count)
                method, scorer, scores = _or_fallback(model, own, candidates)
                if scores is not own:
                    candidates = _candidates(len(own), barred)
                best = best_of(scores, candidates, count)
                items = in_blocks(partial(account, model, scorer, profiles, row, scores), best)
                block.append(Ranking(profiles.listeners[row], method, items))
        yield from block


def standing(
    model: ArtistModel, profiles: Profiles, row: int, artist: str, opened: bool = False
) -> Standing:
    """Where any one artist stands for a listener, and why; if `opened`, with every term."""
    item = model.artists.rows([artist])
    candidates = _candidates(len(model.artists), _barred(model, profiles, row))
    with single_blas_thread():
        own = model.scorer.scores(profiles, range(row, row + 1))[0]
        method, scorer, scores = _or_fallback(model, own, candidates)
        (scored,) = account(model, scorer, profiles, row, scores, item).explained(opened)
    offered = candidates[scores[candidates] >= LEAST_SCORE]
    return Standing(method, scored, place_among(offered, scores[offered], item[0]), len(offered))
