"""Lists from the saved models and the listeners' current facts, with no retraining."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from api.services.models import artist_model, playlist_model
from api.services.progress import Progress, quiet
from kg.extraction.activity import Activity
from kg.extraction.listening import Interests
from kg.extraction.playlists import extract_tastes
from kg.results.model import FALLBACKS, ListKind, ResultList
from recommender.arrays import Floats, Indices
from recommender.datasets import Profiles, Tastes
from recommender.items.factorisation import Factorisation
from recommender.items.model import ArtistModel
from recommender.items.ranking import rank
from recommender.threads import IN_TURN, Runner, Shared

if TYPE_CHECKING:
    from recommender.playlists.composition import Composition
    from recommender.playlists.model import PlaylistModel

BLOCK = 100
"""Listeners or playlists to a job."""

PERSONAL = ListKind.ARTISTS, ListKind.PLAYLISTS, ListKind.COMPOSED


def composed_list(composition: Composition, continued: str | None = None) -> ResultList:
    measures = {
        "af": composition.appropriateness,
        "af_gain": composition.appropriateness_increase,
        "mgr": composition.matching_genre_ratio,
    }
    defined = {name: value for name, value in measures.items() if value is not None}
    ranking = composition.ranking
    if composition.sources_method in FALLBACKS:
        ranking = replace(ranking, method="popular-composition")
    return ResultList(ListKind.COMPOSED, ranking, measures=defined, continued=continued)


@dataclass(frozen=True)
class Affinity:
    """The factorisation's score of each artist of the playlists' tracks; NaN where it has none."""

    source: tuple[Factorisation, Profiles, Indices] | None = None

    def of(self, listener: str) -> Floats | None:
        if self.source is None or listener not in self.source[1].listeners:
            return None
        factorisation, profiles, columns = self.source
        row = profiles.listeners.row(listener)
        scores = factorisation.scores(profiles, range(row, row + 1))[0]
        return np.where(columns >= 0, scores[columns], np.nan)


def _artist_lists(shared: tuple[ArtistModel, Profiles, int], rows: slice) -> list[ResultList]:
    model, profiles, count = shared
    rankings = rank(model, profiles.part(rows), count)
    return [ResultList(ListKind.ARTISTS, ranking) for ranking in rankings]


def _playlist_lists(
    shared: tuple[PlaylistModel, Tastes, Affinity, int], rows: slice
) -> list[ResultList]:
    from recommender.playlists.serving import serve

    (model, tastes, affinity, count), lists = shared, []
    for row in range(rows.start, rows.stop):
        served = serve(model, tastes, row, count, affinity.of(tastes.listeners[row]))
        low, high = tastes.scales[row].tolist()
        scale = (low, high) if served.predictions else None
        lists.append(
            ResultList(ListKind.PLAYLISTS, served.playlists, served.predictions, scale=scale)
        )
        if model.catalogue.tracks:
            lists.append(composed_list(served.composition))
    return lists


def _neighbour_lists(shared: tuple[PlaylistModel, int], rows: slice) -> list[ResultList]:
    from recommender.playlists.ranking import neighbours

    model, count = shared
    return [
        ResultList(ListKind.NEIGHBOURS, neighbours(model, row, count))
        for row in range(rows.start, rows.stop)
    ]


class Lists:
    """For the listeners of one activity: everyone, or a few."""

    def __init__(
        self, activity: Activity, progress: Progress = quiet, cluster: Runner | None = None
    ) -> None:
        self.activity, self._progress, self._run = activity, progress, cluster or IN_TURN
        self.artist_model = artist_model(activity.facts)

    @cached_property
    def playlist_model(self) -> PlaylistModel | None:
        return playlist_model(self.activity.facts)

    @cached_property
    def profiles(self) -> Profiles:
        model = self.artist_model
        assert model
        return Interests(self.activity).profiles(model.artists, model.tags, model.listeners)

    @cached_property
    def tastes(self) -> Tastes:
        assert self.playlist_model
        return extract_tastes(self.activity, self.playlist_model.catalogue)

    @cached_property
    def affinity(self) -> Affinity:
        model = self.artist_model
        if not (model and model.factorisation and self.playlist_model):
            return Affinity()
        columns = model.artists.rows(self.playlist_model.catalogue.artists)
        return Affinity((model.factorisation, self.profiles, columns))

    def _in_blocks(
        self,
        step: str,
        function: Callable[[Shared, slice], list[ResultList]],
        shared: Shared,
        total: int,
    ) -> Iterator[ResultList]:
        blocks = [slice(first, min(first + BLOCK, total)) for first in range(0, total, BLOCK)]
        for block, lists in zip(blocks, self._run(function, shared, blocks), strict=True):
            self._progress(f"{step}: {block.stop:,} of {total:,}")
            yield from lists

    def artists(self, count: int) -> Iterator[ResultList]:
        if self.artist_model:
            shared, total = (self.artist_model, self.profiles, count), len(self.profiles.listeners)
            yield from self._in_blocks("Recommending artists", _artist_lists, shared, total)

    def playlists(self, count: int) -> Iterator[ResultList]:
        """Each listener's recommended playlists, then their composed one if there are tracks."""
        if model := self.playlist_model:
            shared, total = (model, self.tastes, self.affinity, count), len(self.tastes.listeners)
            yield from self._in_blocks("Recommending playlists", _playlist_lists, shared, total)

    def neighbours(self, count: int) -> Iterator[ResultList]:
        if model := self.playlist_model:
            total = len(model.catalogue.playlists)
            yield from self._in_blocks(
                "Listing neighbours", _neighbour_lists, (model, count), total
            )
