"""Measures of ranked lists."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from recommender.arrays import Floats, Indices, Sparse, row_of
from recommender.evaluation.intervals import Observations

Measures: TypeAlias = dict[str, Observations]
"""What was observed in one fold, by the name of the measure."""


def ndcg(listed: Indices, relevant: Indices, length: int) -> float:
    """With binary gains, and the ideal list cut at the number of relevant items."""
    discounts = 1 / np.log2(np.arange(2, length + 2))
    found = np.isin(listed[:length], relevant)
    return float(discounts[: len(found)] @ found / discounts[: len(relevant)].sum())


def percentile_ranks(own: Floats, rivals: Floats) -> Floats:
    """The share of each row of rivals that scores higher. Ties count half; 0 is best."""
    ranks: Floats = (rivals > own[:, None]).mean(axis=1) + (rivals == own[:, None]).mean(axis=1) / 2
    return ranks


def surprisal(audience: Floats, listeners: int) -> Floats:
    """Each item's novelty in bits: −log₂ of the share of listeners who have it, smoothed."""
    return np.log2((listeners + 1) / (audience + 1))


def list_measures(
    lists: Mapping[int, Indices], wanted: Sparse, length: int, novelty: Floats, offered: int
) -> Measures:
    """Measure lists of columns against the same rows of `wanted`, none of which is empty.

    `novelty` is each column's, and `offered` is how many columns could have been listed.
    """
    if not lists:
        return {}
    rows, size = list(lists), len(lists)
    pairs = [(listed, row_of(wanted, row)[0]) for row, listed in lists.items()]
    hits = np.array([np.isin(listed, relevant).sum() for listed, relevant in pairs])
    rarity = [novelty[listed].mean() if len(listed) else np.nan for listed in lists.values()]
    return {
        "ndcg": Observations.of(rows, [ndcg(*pair, length) for pair in pairs]),
        "recall": Observations.of(rows, hits / np.diff(wanted.indptr)[rows]),
        # Weighted so that the mean, over any number of folds, is the number of hits in a fold.
        "hits": Observations.of(rows, hits * size, 1 / size),
        "coverage": Observations.of(rows, _coverage(lists, max(offered, 1)), 1 / size),
        "novelty": Observations.of(rows, rarity),
    }


def _coverage(lists: Mapping[int, Indices], offered: int) -> Floats:
    """Values whose mean is the share of items that are in some list, with its jackknife's spread.

    Resampled lists can only lose items, so the plain bootstrap of a coverage is far off.
    What leaving out one list would lose is the items that no other list has.
    """
    holders = np.bincount(np.concatenate(list(lists.values())))
    alone = np.array([np.count_nonzero(holders[listed] == 1) for listed in lists.values()])
    values: Floats = np.count_nonzero(holders) + (len(lists) - 1) * (alone - alone.mean())
    return values / offered
