"""From scores to explained lists, a block of listeners at a time."""

from collections.abc import Iterator

import numpy as np

from recommender.arrays import Floats, Indices, row_of, top
from recommender.artists.model import ArtistModel
from recommender.artists.scorer import Scorer
from recommender.datasets import Profiles
from recommender.explanation import REASONS_KEPT, Ranking, Reason, ReasonKind, Scored, Standing
from recommender.threads import single_blas_thread

BLOCK_CELLS = 2_000_000
"""The most scores held at once."""

NO_SIGNAL = 1e-6
"""If no new artist scores above this, the engine knows nothing of the listener."""


def _candidates(profiles: Profiles, row: int) -> Indices:
    """The artists that the listener has neither played nor dismissed."""
    allowed = np.ones(profiles.plays.shape[1], dtype=bool)
    allowed[row_of(profiles.plays, row)[0]] = False
    allowed[row_of(profiles.dismissed, row)[0]] = False
    return np.flatnonzero(allowed)


def _or_fallback(
    model: ArtistModel, scores: Floats, candidates: Indices
) -> tuple[str, Scorer, Floats]:
    if len(candidates) and scores[candidates].max() <= NO_SIGNAL:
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
                candidates = _candidates(profiles, row)
                method, scorer, scores = _or_fallback(model, own, candidates)
                best = candidates[top(scores[candidates], count)]
                items = _explain(model, scorer, profiles, row, best, scores[best])
                block.append(Ranking(profiles.listeners[row], method, items))
        yield from block


def standing(model: ArtistModel, profiles: Profiles, row: int, artist: str) -> Standing:
    """Where any one artist stands for a listener, and why."""
    item, candidates = model.artists.rows([artist]), _candidates(profiles, row)
    own = model.scorer.scores(profiles, range(row, row + 1))[0]
    method, scorer, scores = _or_fallback(model, own, candidates)
    place = np.flatnonzero(candidates[top(scores[candidates], len(candidates))] == item[0])
    (scored,) = _explain(model, scorer, profiles, row, item, scores[item])
    return Standing(method, scored, int(place[0]) + 1 if len(place) else None, len(candidates))


def _explain(
    model: ArtistModel, scorer: Scorer, profiles: Profiles, row: int, items: Indices, scores: Floats
) -> tuple[Scored, ...]:
    groups = scorer.terms(profiles, row, items)
    terms = np.hstack([group.contributions for group in groups])
    evidence = np.hstack(
        [np.broadcast_to(each.evidence, each.contributions.shape) for each in groups]
    )
    kinds = [group.kind for group in groups for _ in range(group.contributions.shape[1])]
    order = np.argsort(-np.abs(terms), axis=1, kind="stable")
    named, rest = order[:, :REASONS_KEPT], order[:, REASONS_KEPT:]
    remainders = np.take_along_axis(terms, rest, axis=1).sum(axis=1)
    contributions = np.take_along_axis(terms, named, axis=1)
    sources = np.take_along_axis(evidence, named, axis=1)
    played = np.array([kind is ReasonKind.PLAYED_ARTIST for kind in kinds], dtype=bool)[named]
    shared = np.full((*named.shape, 2), -1)
    shared[played] = model.salient.shared(items[np.nonzero(played)[0]], sources[played])

    def reason(term: int, source: int, contribution: float, tags: list[int]) -> Reason:
        names = model.tags if kinds[term] is ReasonKind.USED_TAG else model.artists
        context = tuple(model.tags[tag] for tag in tags if tag >= 0)
        return Reason(kinds[term], names[source], contribution, shared=context)

    columns = (items, scores, remainders, named, sources, contributions, shared)
    return tuple(
        Scored(model.artists[item], score, remainder, tuple(map(reason, *details)))
        for item, score, remainder, *details in zip(
            *(each.tolist() for each in columns), strict=True
        )
    )
