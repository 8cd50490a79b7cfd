"""From scores to explained lists, a block of listeners at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from recommender.arrays import Floats, Indices, row_of, top
from recommender.datasets import Profiles
from recommender.explanation import (
    LEAST_SCORE,
    REASONS_KEPT,
    Ranking,
    Reason,
    ReasonKind,
    Scored,
    Standing,
)
from recommender.items.model import ArtistModel
from recommender.items.scorer import Scorer
from recommender.threads import single_blas_thread

BLOCK_CELLS = 16_000_000
"""The most scores held at once."""

SHARED_KEPT = 3
"""The most tags and descriptions that a reason names."""

_SAMPLED = 32
_SORTED = 500
"""With more terms than this, picking the largest is quicker than sorting."""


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
                items = _explain(model, scorer, profiles, row, best, scores[best])
                block.append(Ranking(profiles.listeners[row], method, items))
        yield from block


def standing(model: ArtistModel, profiles: Profiles, row: int, artist: str) -> Standing:
    """Where any one artist stands for a listener, and why."""
    item = model.artists.rows([artist])
    candidates = _candidates(len(model.artists), _barred(model, profiles, row))
    own = model.scorer.scores(profiles, range(row, row + 1))[0]
    method, scorer, scores = _or_fallback(model, own, candidates)
    ranked = best_of(scores, candidates, len(candidates))
    place = np.flatnonzero(ranked == item[0])
    (scored,) = _explain(model, scorer, profiles, row, item, scores[item])
    return Standing(method, scored, int(place[0]) + 1 if len(place) else None, len(ranked))


def _largest(terms: Floats) -> Indices:
    """For each row, the positions of the terms to name, the largest in size first."""
    if len(terms) and terms.shape[1] > _SORTED:
        return np.array([top(np.abs(own), REASONS_KEPT) for own in terms])
    return np.argsort(-np.abs(terms), axis=1, kind="stable")[:, :REASONS_KEPT]


def _explain(
    model: ArtistModel, scorer: Scorer, profiles: Profiles, row: int, items: Indices, scores: Floats
) -> tuple[Scored, ...]:
    groups = scorer.terms(profiles, row, items)
    terms = np.hstack([group.contributions for group in groups])
    evidence = np.hstack(
        [np.broadcast_to(each.evidence, each.contributions.shape) for each in groups]
    )
    kinds, named = [group.kind for group in groups], _largest(terms)
    ends = np.cumsum([group.contributions.shape[1] for group in groups])
    of_group = np.searchsorted(ends, named, side="right")
    contributions = np.take_along_axis(terms, named, axis=1)
    sources = np.take_along_axis(evidence, named, axis=1)
    np.put_along_axis(terms, named, 0.0, axis=1)
    remainders = terms.sum(axis=1)
    played = np.array([kind is ReasonKind.PLAYED_ARTIST for kind in kinds], dtype=bool)[of_group]
    linked = played & (contributions > 0)
    shared = iter(_shared(model, items[np.nonzero(linked)[0]], sources[linked]))
    names = {ReasonKind.USED_TAG: model.tags, ReasonKind.FRIEND: model.listeners}

    def reasons(*columns: list[Any]) -> Iterator[Reason]:
        for group, source, contribution, has_link in zip(*columns, strict=True):
            # A term of zero, such as a friend who doesn't play the artist, is no reason.
            if contribution:
                name = names.get(kinds[group], model.artists)[source]
                yield Reason(
                    kinds[group], name, contribution, shared=next(shared) if has_link else ()
                )

    columns = (items, scores, remainders, of_group, sources, contributions, linked)
    return tuple(
        Scored(model.artists[item], score, remainder, tuple(reasons(*details)))
        for item, score, remainder, *details in zip(
            *(each.tolist() for each in columns), strict=True
        )
    )


def _shared(model: ArtistModel, first: Indices, second: Indices) -> list[tuple[str, ...]]:
    """The keys of the most telling descriptions and tags that each pair of artists shares."""
    stated = model.salient_descriptions.shared(first, second).tolist()
    tagged = model.salient.shared(first, second).tolist()
    description_keys, tag_keys = model.descriptions.keys, model.tags.keys
    return [
        (
            *[description_keys[each] for each in descriptions if each >= 0],
            *[tag_keys[each] for each in tags if each >= 0],
        )[:SHARED_KEPT]
        for descriptions, tags in zip(stated, tagged, strict=True)
    ]
