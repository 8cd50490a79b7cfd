"""What every engine returns: scores that come apart into reasons.

The contract: an item's contributions plus its remainder equal the score that ranked it.
The remainder is the sum of the terms left out, never the difference from the score.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

REASONS_KEPT = 5
"""How many of a score's terms are named, the largest in size first."""


class ReasonKind(StrEnum):
    """What a reason's evidence is to the listener."""

    PLAYED_ARTIST = "played-artist"
    """An artist that the listener plays."""
    USED_TAG = "used-tag"
    """A tag that the listener uses."""
    POPULARITY = "popularity"
    """The item itself, for its audience: a fallback that knows nothing of the listener."""


@dataclass(frozen=True, slots=True)
class Reason:
    """One term of a score."""

    kind: ReasonKind
    evidence: str
    contribution: float
    through: Mapping[str, float] = field(default_factory=dict)
    """The contribution split by rating attribute and "descriptions"; the parts add up to it."""
    shared: tuple[str, ...] = ()
    """Descriptions or genres that link the evidence to the item: context, not terms."""


@dataclass(frozen=True, slots=True)
class Scored:
    """An item with its score and the score's terms."""

    item: str
    score: float
    remainder: float
    reasons: tuple[Reason, ...]


@dataclass(frozen=True, slots=True)
class Ranking:
    """One listener's items, best first, and the name of the method that scored them."""

    listener: str
    method: str
    items: tuple[Scored, ...]


@dataclass(frozen=True, slots=True)
class Standing:
    """Where one item stands for a listener, whether or not it would be recommended."""

    method: str
    scored: Scored
    rank: int | None
    """Its place among the items that could be recommended; None if it is not one of them."""
    candidates: int
