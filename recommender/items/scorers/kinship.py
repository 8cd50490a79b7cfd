"""Scores artists with few listeners by their prominence in the listener's genres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from linernotes.recommender.arrays import Floats, Indices, Sparse, Vocabulary, row_of
from linernotes.recommender.datasets import Profiles
from linernotes.recommender.items.scorers.blend import Terms
from linernotes.recommender.items.scorers.content_similarity import features_of
from linernotes.recommender.sparse import (
    cells,
    column_counts,
    entries,
    entry_rows,
    pattern,
    ratio,
    sums,
    unit_rows,
    with_values,
)

FEW_LISTENERS = 5
"""An artist is half known to the model with this many listeners beside their first."""
LEAST_VOICE = 0.25
"""What a play of a well known artist counts here, where that of an unknown one counts 1."""
MOST_UNHEARD = 0.9
"""How much of a listener's taste the other parts are taken to miss if they know no artist of it."""
BREADTH_GROWTH = 0.25
"""The other parts' scores grow about as a listener's number of artists to this power."""
USUAL_RANK = 500
"""The rank in a genre that is assumed for an artist whom no source ranks."""
RANK_DISCOUNT = 0.4
"""An artist's prominence falls as their rank to this power."""
LISTS_DISCOUNT = 0.25
"""Prominence falls as an artist's number of lists to this power, since each genre adds again."""
COMPANY_GROWTH = 0.5


def obscurity(audiences: Indices) -> Floats:
    """Return 1 for an artist with at most one listener, and less the more others play them."""
    others: Floats = np.maximum(audiences - 1.0, 0.0)
    return FEW_LISTENERS / (FEW_LISTENERS + others)


@dataclass(frozen=True)
class Kinship:
    """Spreads a listener's plays over their artists' descriptions, and on to all who share one.

    A description gives the square root of what it gets, so that a listener's lesser genres have a
    say. That is shared among the played artists who fed it, and so each of them has a term.
    """

    traits: Sparse
    """Artists × descriptions: the rarity of each, from 0 to 1."""
    prominence: Floats
    audiences: Indices
    ranks: Floats
    """Rows of (artist, rank in some genre), from which the prominence follows."""

    @cached_property
    def _voices(self) -> Sparse:
        return unit_rows(self.traits)

    @cached_property
    def _offers(self) -> Sparse:
        """Artists × descriptions: how much an artist gets of what a description gives."""
        return with_values(self.traits, self.traits.data * self.prominence[entry_rows(self.traits)])

    @cached_property
    def _holders(self) -> Sparse:
        return csr_array(self._offers.T)

    def _taste(self, profiles: Profiles, row: int) -> tuple[Indices, Floats, Floats, Floats]:
        """Return the played artists, their weights, and what each description gets and gives."""
        artists, plays = row_of(profiles.plays, row)
        shares, unknown = ratio(plays, plays.sum()), obscurity(self.audiences[artists])
        weights = shares * (LEAST_VOICE + (1 - LEAST_VOICE) * unknown)
        place, traits, values = entries(self._voices, artists)
        got = sums(traits, weights[place] * values, self.traits.shape[1])
        unheard = MOST_UNHEARD * (shares @ unknown)
        return artists, weights, got, len(artists) ** BREADTH_GROWTH * np.sqrt(got) / (1 - unheard)

    def add_scores(self, scores: Floats, weight: float, profiles: Profiles, rows: range) -> None:
        for own, row in zip(scores, rows, strict=True):
            given = self._taste(profiles, row)[3]
            traits = np.flatnonzero(given)
            place, artists, values = entries(self._holders, traits)
            own += sums(artists, weight * given[traits][place] * values, len(own))

    def terms(self, profiles: Profiles, row: int, items: Indices) -> list[Terms]:
        artists, weights, got, given = self._taste(profiles, row)
        traits = np.unique(entries(self.traits, items)[1])
        offers = cells(self._offers, items, traits) * ratio(given, got)[traits]
        alike = offers @ cells(self._voices, artists, traits).T
        return [Terms(profiles.played, artists, alike * weights)]


def prominence_of(traits: Sparse, ranked: Indices, ranks: Floats) -> Floats:
    """Return each artist's prominence: higher if ranked early, and in mainstream genres.

    A genre is nearer to that the more lists its artists are on. With no ranks, everyone has 1.
    """
    size = traits.shape[0]
    lists = np.bincount(ranked, minlength=size).astype(np.float64)
    leads = sums(ranked, (USUAL_RANK / ranks) ** RANK_DISCOUNT, size)
    lead = np.where(lists > 0, ratio(leads, lists), 1.0)
    held, holders = pattern(traits), column_counts(traits).astype(np.float64)
    company = ratio(held.T @ np.log(np.maximum(lists, 1)), holders)
    narrowness = ratio(np.ones_like(holders), holders)
    kept, weights = (np.asarray(held @ each) for each in (narrowness * company, narrowness))
    prominence: Floats = (
        lead
        * np.maximum(lists, 1) ** -LISTS_DISCOUNT
        * np.exp(COMPANY_GROWTH * ratio(kept, weights))
    )
    return prominence


def ranks_of(artists: Vocabulary, ranks: Sequence[tuple[str, float]]) -> Floats:
    """Return rows of (artist's row, rank), leaving out unknown artists."""
    rows = artists.rows(artist for artist, _ in ranks)
    return np.column_stack([rows, np.array([rank for _, rank in ranks], np.float64)])[rows >= 0]


def kinship_of(descriptions: Sparse, ranks: Floats, audiences: Indices) -> Kinship:
    traits = features_of(pattern(descriptions))
    traits = with_values(traits, traits.data / (np.log(2) * np.log(traits.shape[0] + 1)))
    ranks = np.unique(ranks, axis=0)
    prominence = prominence_of(traits, ranks[:, 0].astype(np.int64), ranks[:, 1])
    return Kinship(traits, prominence, audiences, ranks)
