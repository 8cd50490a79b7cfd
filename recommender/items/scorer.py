"""What an artist engine is: something that scores every artist and can split a score into terms."""

from typing import NamedTuple, Protocol

from recommender.arrays import Floats, Indices
from recommender.datasets import Profiles
from recommender.explanation import ReasonKind


class Terms(NamedTuple):
    """All terms of one kind in the scores of some artists for one listener."""

    kind: ReasonKind
    evidence: Indices
    """Items × terms, or one row for all items: rows of the vocabulary that goes with the kind."""
    contributions: Floats
    """Items × terms."""


class Scorer(Protocol):
    def scores(self, profiles: Profiles, rows: range) -> Floats:
        """These listeners × all artists."""

    def terms(self, profiles: Profiles, row: int, items: Indices) -> list[Terms]:
        """Every term of these artists' scores for one listener."""
