"""The default engine: a weighted sum of scorers, whose terms merge where their evidence does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Floats, Indices
from recommender.artists.scorer import Scorer, Terms
from recommender.datasets import Profiles
from recommender.explanation import ReasonKind


@dataclass(frozen=True)
class Blend:
    parts: Sequence[tuple[float, Scorer]]
    """Weights and scorers. Those that give terms of one kind list the same evidence for them."""

    def scores(self, profiles: Profiles, rows: range) -> Floats:
        total = np.zeros((len(rows), profiles.plays.shape[1]))
        for weight, part in self.parts:
            total += weight * part.scores(profiles, rows)
        return total

    def terms(self, profiles: Profiles, row: int, items: Indices) -> list[Terms]:
        merged: dict[ReasonKind, Terms] = {}
        for weight, part in self.parts:
            for kind, evidence, contributions in part.terms(profiles, row, items):
                earlier = merged[kind].contributions if kind in merged else 0.0
                merged[kind] = Terms(kind, evidence, earlier + weight * contributions)
        return list(merged.values())
