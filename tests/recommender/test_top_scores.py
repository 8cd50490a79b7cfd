"""The best scores are those that a plain sort gives, however many of them tie."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from linernotes.recommender.arrays import contenders, top


@given(seed=st.integers(0, 1000), count=st.integers(1, 40), zeros=st.sampled_from([0, 0.9, 0.999]))
def test_the_best_scores_and_their_ties_are_found_among_many_zeros(seed, count, zeros):
    chance = np.random.default_rng(seed)
    scores = np.where(chance.random(3000) < zeros, 0.0, chance.integers(-5, 200, 3000))
    barred = np.argsort(-scores)[: chance.integers(100)]
    assert top(scores, count).tolist() == np.argsort(-scores, kind="stable")[:count].tolist()

    allowed = np.setdiff1d(np.arange(len(scores)), barred)
    expected = allowed[scores[allowed] >= np.sort(scores[allowed])[-count]]
    assert contenders(scores, barred, count).tolist() == expected.tolist()
