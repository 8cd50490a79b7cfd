"""Turning the terms of a score into reasons."""

import math
from collections.abc import Callable

from recommender.arrays import Floats
from recommender.explanation import REASONS_KEPT, Reason, ReasonKind, Scored
from recommender.kernels.similarity import first_shared
from recommender.playlists.model import PlaylistModel

SHARED_KEPT = 3
"""How many shared descriptions a reason names."""


def explained(
    item: str, score: float, terms: list[float], reason: Callable[[int], Reason]
) -> Scored:
    """Name the largest terms and sum the others. `reason` words the term at a position."""
    order = sorted(range(len(terms)), key=lambda position: -abs(terms[position]))
    named = tuple(reason(position) for position in order[:REASONS_KEPT] if terms[position])
    return Scored(item, score, math.fsum(terms[at] for at in order[REASONS_KEPT:]), named)


def similarity_reason(
    model: PlaylistModel, kind: ReasonKind, evidence: int, playlist: int, parts: Floats
) -> Reason:
    """A similar playlist's term, given its parts: the attributes, then the descriptions."""
    catalogue, descriptions = model.catalogue, model.descriptions
    named = zip((*model.attributes, "descriptions"), parts.tolist(), strict=True)
    through = {name: part for name, part in named if part}
    rarest = descriptions.columns[first_shared(descriptions.lists, evidence, playlist, SHARED_KEPT)]
    shared = tuple(catalogue.descriptions[column] for column in rarest.tolist())
    return Reason(kind, catalogue.playlists[evidence], math.fsum(through.values()), through, shared)
