"""From scores to explained lists, a block of listeners at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from recommender.arrays import Floats, Indices, row_of, top
from recommender.datasets import Profiles
from recommender.explanation import REASONS_KEPT, Ranking, Reason, ReasonKind, Scored, Standing
from recommender.items.model import ArtistModel
from recommender.items.scorer import Scorer
from recommender.threads import single_blas_thread

BLOCK_CELLS = 16_000_000
"""The most scores held at once."""

SHARED_KEPT = 3
"""The most tags and descriptions that a reason names."""

_SAMPLED = 32

NO_SIGNAL = 1e-6
"""A score up to this is zero but for rounding. If no new artist scores above it, the engine
knows nothing of the listener."""


def best_of(scores: Floats, candidates: Indices, count: int) -> Indices:
    """The candidates to recommend, best first. One that scores zero or less is never among them."""
    best = candidates[top(scores[candidates], count)]
    return best[scores[best] > NO_SIGNAL]


def _candidates(profiles: Profiles, row: int) -> Indices:
    """The artists that the listener has neither played nor dismissed."""
    allowed = np.ones(profiles.plays.shape[1], dtype=bool)
    allowed[row_of(profiles.plays, row)[0]] = False
    allowed[row_of(profiles.dismissed, row)[0]] = False
    return np.flatnonzero(allowed)


def _contenders(scores: Floats, profiles: Profiles, row: int, count: int) -> Indices:
    """Those candidates that could make the list, found in one pass over the scores.

    The k-th best of a sample is no better than the k-th best of all, so it is a safe floor.
    """
    known = np.concatenate([row_of(profiles.plays, row)[0], row_of(profiles.dismissed, row)[0]])
    sample, enough = scores[::_SAMPLED], count + int(np.count_nonzero(known % _SAMPLED == 0))
    floor = np.partition(sample, -enough)[-enough] if enough <= len(sample) else -np.inf
    above = scores >= floor
    above[known] = False
    return np.flatnonzero(above)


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
                candidates = _contenders(own, profiles, row, count)
                method, scorer, scores = _or_fallback(model, own, candidates)
                if scores is not own:
                    candidates = _candidates(profiles, row)
                best = best_of(scores, candidates, count)
                items = _explain(model, scorer, profiles, row, best, scores[best])
                block.append(Ranking(profiles.listeners[row], method, items))
        yield from block


def standing(model: ArtistModel, profiles: Profiles, row: int, artist: str) -> Standing:
    """Where any one artist stands for a listener, and why."""
    item, candidates = model.artists.rows([artist]), _candidates(profiles, row)
    own = model.scorer.scores(profiles, range(row, row + 1))[0]
    method, scorer, scores = _or_fallback(model, own, candidates)
    ranked = best_of(scores, candidates, len(candidates))
    place = np.flatnonzero(ranked == item[0])
    (scored,) = _explain(model, scorer, profiles, row, item, scores[item])
    return Standing(method, scored, int(place[0]) + 1 if len(place) else None, len(ranked))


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
    linked = played & (contributions > 0)
    shared = iter(_shared(model, items[np.nonzero(linked)[0]], sources[linked]))
    names = {ReasonKind.USED_TAG: model.tags, ReasonKind.FRIEND: model.listeners}

    def reasons(*columns: list[Any]) -> Iterator[Reason]:
        for term, source, contribution, has_link in zip(*columns, strict=True):
            # A term of zero, such as a friend who doesn't play the artist, is no reason.
            if contribution:
                name = names.get(kinds[term], model.artists)[source]
                yield Reason(
                    kinds[term], name, contribution, shared=next(shared) if has_link else ()
                )

    columns = (items, scores, remainders, named, sources, contributions, linked)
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
