"""Lists from the saved models and the listeners' current facts, with no retraining."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from api.workflows.models import artist_model, playlist_model
from api.workflows.runs import published_length, require_run
from api.workflows.stores import Progress, quiet
from kg.extraction.activity import Activity
from kg.extraction.listening import Interests
from kg.extraction.playlists import extract_tastes
from kg.names import last_segment, stated_labels
from kg.results.model import FALLBACKS, ListKind, ResultList, list_iri
from kg.results.writing import list_lines, run_lines
from kg.store.interface import Draft
from recommender.arrays import Floats, Indices
from recommender.artists.ranking import rank
from recommender.datasets import Profiles, Tastes

if TYPE_CHECKING:
    from recommender.playlists.composition import Composition
    from recommender.playlists.model import PlaylistModel

PERSONAL = ListKind.ARTISTS, ListKind.PLAYLISTS, ListKind.COMPOSED


def composed_list(composition: Composition) -> ResultList:
    measures = {
        "af": composition.appropriateness,
        "af_gain": composition.appropriateness_increase,
        "mgr": composition.matching_genre_ratio,
    }
    defined = {name: value for name, value in measures.items() if value is not None}
    ranking = composition.ranking
    if composition.sources_method in FALLBACKS:
        ranking = replace(ranking, method="popular-composition")
    return ResultList(ListKind.COMPOSED, ranking, measures=defined)


class Lists:
    """For the listeners of one activity: everyone, or a few."""

    def __init__(self, activity: Activity, progress: Progress = quiet) -> None:
        self._activity, self._progress = activity, progress
        self.artist_model = artist_model(activity.facts)

    @cached_property
    def playlist_model(self) -> PlaylistModel | None:
        return playlist_model(self._activity.facts)

    @cached_property
    def profiles(self) -> Profiles:
        model = self.artist_model
        assert model
        return Interests(self._activity).profiles(model.artists, model.tags, model.listeners)

    @cached_property
    def tastes(self) -> Tastes:
        assert self.playlist_model
        return extract_tastes(self._activity, self.playlist_model.catalogue)

    @cached_property
    def _catalogue_artists(self) -> Indices:
        assert self.artist_model and self.playlist_model
        return self.artist_model.artists.rows(self.playlist_model.catalogue.artists)

    def affinity(self, listener: str) -> Floats | None:
        """The factorisation's score of each artist of the playlists' tracks; NaN if it has none."""
        factorisation = self.artist_model and self.artist_model.factorisation
        if not factorisation or listener not in self.profiles.listeners:
            return None
        row, columns = self.profiles.listeners.row(listener), self._catalogue_artists
        scores = factorisation.scores(self.profiles, range(row, row + 1))[0]
        return np.where(columns >= 0, scores[columns], np.nan)

    def _count(self, step: str, done: int, total: int) -> None:
        if done % 100 == 0:
            self._progress(f"{step}: {done:,} of {total:,}")

    def artists(self, count: int) -> Iterator[ResultList]:
        if self.artist_model:
            for done, ranking in enumerate(rank(self.artist_model, self.profiles, count)):
                self._count("Recommending artists", done, len(self.profiles.listeners))
                if ranking.method in FALLBACKS:
                    # An artist whom nobody plays cannot be offered for being popular.
                    ranking = replace(
                        ranking, items=tuple(each for each in ranking.items if each.score)
                    )
                yield ResultList(ListKind.ARTISTS, ranking)

    def playlists(self, count: int) -> Iterator[ResultList]:
        """Each listener's recommended playlists, then their composed one if there are tracks."""
        if model := self.playlist_model:
            from recommender.playlists.serving import serve

            for row, listener in enumerate(self.tastes.listeners):
                self._count("Recommending playlists", row, len(self.tastes.listeners))
                served = serve(model, self.tastes, row, count, self.affinity(listener))
                yield ResultList(ListKind.PLAYLISTS, served.playlists, served.predictions)
                if model.catalogue.tracks:
                    yield composed_list(served.composition)

    def neighbours(self, count: int) -> Iterator[ResultList]:
        if model := self.playlist_model:
            from recommender.playlists.ranking import neighbours

            for row in range(len(model.catalogue.playlists)):
                self._count("Listing neighbours", row, len(model.catalogue.playlists))
                yield ResultList(ListKind.NEIGHBOURS, neighbours(model, row, count))


def _lines(activity: Activity, lists: Iterable[Iterable[ResultList]]) -> Iterator[str]:
    facts = activity.facts
    run, labels = require_run(facts).iri(facts.base), stated_labels(facts, activity.only)
    for results in (results for each in lists for results in each):
        owner = results.ranking.listener
        yield from list_lines(facts.base, run, results, labels.get(owner) or last_segment(owner))


def publish_everything(draft: Draft, activity: Activity, progress: Progress) -> None:
    """Publish the draft with every list made anew."""
    run, lists = require_run(draft), Lists(activity, progress)
    count = published_length(run)

    def lines() -> Iterator[str]:
        yield from run_lines(draft.base, run)
        yield from _lines(
            activity, (lists.artists(count), lists.playlists(count), lists.neighbours(count))
        )
        progress("Publishing")

    draft.publish(lines())


def publish_for(draft: Draft, listeners: Collection[str]) -> None:
    """Publish the draft with these listeners' lists made anew, and the others as they were."""
    activity = Activity(draft, listeners)
    lists, count = Lists(activity), published_length(require_run(draft))
    stale = [list_iri(draft.base, kind, listener) for listener in listeners for kind in PERSONAL]
    fresh = _lines(activity, (lists.artists(count), lists.playlists(count))) if listeners else ()
    draft.amend(stale, fresh)
