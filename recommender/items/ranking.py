"""Turns scores into explained lists, a block of listeners at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

import numpy as np

from linernotes.recommender.arrays import Floats, Indices, Vocabulary, contenders, row_of, top
from linernotes.recommender.datasets import Profiles
from linernotes.recommender.explanations.breakdown import ScoreBreakdown, in_blocks
from linernotes.recommender.explanations.standings import Standings
from linernotes.recommender.explanations.terms import LEAST_SCORE, Ranking, Standing
from linernotes.recommender.items.facets.dealing import Quotas, dealt
from linernotes.recommender.items.scorers.blend import Scorer
from linernotes.recommender.items.scorers.popularity import Popularity
from linernotes.recommender.parallel.threads import single_blas_thread

BLOCK_CELLS = 16_000_000
"""The most scores held at once."""

POOL = 1000
"""How many of the best items compete for a list's places."""

_WIDER = 10
"""How many times more candidates are looked at, if the diversity rule leaves too few."""


class Engine(Protocol):
    """What ranking needs of the artist engine and of the track engine."""

    @property
    def items(self) -> Vocabulary: ...
    @property
    def method(self) -> str: ...
    @property
    def scorer(self) -> Scorer: ...
    @property
    def popularity(self) -> Popularity: ...

    def withheld_from(self, listener: str) -> Indices:
        """Return the items that are not offered to this listener, whatever they have played."""

    def diversified(
        self, profiles: Profiles, row: int, scores: Floats, candidates: Indices
    ) -> Indices:
        """Return the candidates that the engine's diversity rule allows in one list.

        Only a better candidate may crowd another out. Of two with one score, the earlier is listed
        first.
        """

    def quotas(self, profiles: Profiles, row: int) -> Quotas | None:
        """Return what a listener's list must hold, or None if it goes by the scores alone."""

    def facet_of(self, profiles: Profiles, row: int, items: Indices) -> Indices:
        """Return the position of each item's facet among the listener's, or -1."""

    def familiar(self, profiles: Profiles, row: int) -> Indices:
        """Return the items by artists whom the listener knows, as far as those can be listed."""

    def breakdown(
        self, scorer: Scorer, profiles: Profiles, row: int, scores: Floats, items: Indices
    ) -> ScoreBreakdown:
        """Return every term of some items' scores, given one listener's scores of all items."""


def best_of(scores: Floats, candidates: Indices, count: int) -> Indices:
    """Return the best candidates in order, leaving out those that score below `LEAST_SCORE`."""
    best = candidates[top(scores[candidates], count)]
    return best[scores[best] >= LEAST_SCORE]


def barred_for(engine: Engine, profiles: Profiles, row: int) -> Indices:
    """Return the items that the listener played or dismissed, and those withheld from them."""
    own = (row_of(matrix, row)[0] for matrix in (profiles.plays, profiles.dismissed))
    return np.concatenate([*own, engine.withheld_from(profiles.listeners[row])])


def _offerable(scores: Floats, barred: Indices) -> Indices:
    allowed = scores >= LEAST_SCORE
    allowed[barred] = False
    return np.flatnonzero(allowed)


def listed(
    diversified: Callable[[Floats, Indices], Indices], scores: Floats, barred: Indices, count: int
) -> Indices:
    """Return the best items that the diversity rule allows, best first."""
    for reach in count, _WIDER * count, len(scores):
        candidates = contenders(scores, barred, reach)
        best = best_of(scores, diversified(scores, candidates), count)
        if len(best) == count or scores[candidates].min(initial=np.inf) < LEAST_SCORE:
            break
    return best


def served(
    engine: Engine, profiles: Profiles, row: int, scores: Floats, barred: Indices, count: int
) -> Indices:
    """Return one listener's list, with its places dealt by the engine's quotas."""
    diversified = partial(engine.diversified, profiles, row)
    is_fallback = scores is engine.popularity.shares
    quotas = None if is_fallback else engine.quotas(profiles, row)
    if quotas is None:
        return listed(diversified, scores, barred, count)
    candidates, familiar = contenders(scores, barred, POOL), engine.familiar(profiles, row)
    if np.isin(candidates, familiar).sum() > POOL / 2:
        # The songs of a long history's own artists can fill the pool.
        new = contenders(scores, np.concatenate([barred, familiar]), POOL)
        candidates = np.union1d(candidates, new)
    pool = best_of(scores, diversified(scores, candidates), 2 * POOL)
    facets, is_familiar = engine.facet_of(profiles, row, pool), np.isin(pool, familiar)
    places = pool[dealt(quotas, facets.tolist(), is_familiar.tolist(), count)]
    if len(places) == count:
        return places
    rest = listed(diversified, scores, barred, count)
    return np.concatenate([places, rest[~np.isin(rest, places)]])[:count]


def or_fallback(engine: Engine, scores: Floats, barred: Indices) -> tuple[str, Scorer, Floats]:
    """Return the method, scorer and scores to rank by: popularity if the list were empty."""
    candidates = contenders(scores, barred, 1)
    if len(candidates) and scores[candidates].max() < LEAST_SCORE:
        return "popularity", engine.popularity, engine.popularity.shares
    return engine.method, engine.scorer, scores


def rank(engine: Engine, profiles: Profiles, count: int) -> Iterator[Ranking]:
    """Yield each listener's list of new items, with their reasons."""
    everyone = range(len(profiles.listeners))
    height = max(1, BLOCK_CELLS // max(len(engine.items), 1))
    for first in everyone[::height]:
        rows, block = everyone[first : first + height], []
        with single_blas_thread():
            for row, own in zip(rows, engine.scorer.scores(profiles, rows), strict=True):
                barred = barred_for(engine, profiles, row)
                method, scorer, scores = or_fallback(engine, own, barred)
                best = served(engine, profiles, row, scores, barred, count)
                items = in_blocks(partial(engine.breakdown, scorer, profiles, row, scores), best)
                block.append(Ranking(profiles.listeners[row], method, items))
        yield from block


def rank_by_facet(
    engine: Engine, profiles: Profiles, row: int, count: int
) -> tuple[Ranking, dict[str, int]]:
    """Return the best `count` items of each of a listener's facets, and each item's facet."""
    barred = barred_for(engine, profiles, row)
    with single_blas_thread():
        scores = engine.scorer.scores(profiles, range(row, row + 1))[0]
        pool = listed(partial(engine.diversified, profiles, row), scores, barred, _WIDER * POOL)
        facets = engine.facet_of(profiles, row, pool)
        firsts = (
            np.flatnonzero(facets == facet)[:count] for facet in range(facets.max(initial=0) + 1)
        )
        places = np.concatenate(list(firsts))
        breakdown = partial(engine.breakdown, engine.scorer, profiles, row, scores)
        items = in_blocks(breakdown, pool[places])
    homes = {each.item: facet for each, facet in zip(items, facets[places].tolist(), strict=True)}
    return Ranking(profiles.listeners[row], engine.method, items), homes


def standings(engine: Engine, profiles: Profiles, row: int) -> Standings:
    """Score every item for one listener, whether or not it would make their list."""
    barred = barred_for(engine, profiles, row)
    with single_blas_thread():
        own = engine.scorer.scores(profiles, range(row, row + 1))[0]
    method, scorer, scores = or_fallback(engine, own, barred)
    whole_list = partial(served, engine, profiles, row, scores, barred, len(scores))
    breakdown = partial(engine.breakdown, scorer, profiles, row, scores)
    return Standings(method, engine.items, scores, whole_list, breakdown)


def standing(
    engine: Engine, profiles: Profiles, row: int, key: str, with_terms: bool = False
) -> Standing:
    """Return one item's rank and reasons for a listener; if `with_terms`, with every term."""
    return standings(engine, profiles, row).of(key, with_terms)


def is_crowded_out(engine: Engine, profiles: Profiles, row: int, item: int) -> bool:
    """Return whether only the diversity rule keeps the item out of the listener's list."""
    scores = standings(engine, profiles, row).scores
    candidates = _offerable(scores, barred_for(engine, profiles, row))
    return item in candidates and item not in engine.diversified(profiles, row, scores, candidates)
