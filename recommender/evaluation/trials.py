"""One training and its measures: the unit of work, which may run in another process."""

import hashlib
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeAlias

from recommender.arrays import Sparse
from recommender.datasets import Listening
from recommender.evaluation import playlist_splits as splits
from recommender.evaluation.artist_splits import hold_out
from recommender.evaluation.artists import measure_engine
from recommender.evaluation.folds import FOLDS, fold_of
from recommender.evaluation.metrics import Measures
from recommender.evaluation.playlist_splits import Library
from recommender.evaluation.playlists import measure_compositions, measure_recommendations
from recommender.evaluation.predictions import Variant, absolute_errors, predicted_ratings
from recommender.evaluation.tracks import Music, hold_out_entries, hold_out_plays, measure_tracks
from recommender.items.settings import ArtistSettings, TrackSettings
from recommender.playlists.model import fit
from recommender.playlists.settings import PlaylistSettings

Outcome: TypeAlias = dict[Any, Measures]
"""A trial's measures, by group: a name, or for predictions a Variant."""

ITEM_LENGTH, PLAYLIST_LENGTH = 10, 15

LEAST = 20
"""The fewest plays, ratings or entries, beyond each row's first, that are worth measuring."""


class Task(StrEnum):
    ARTISTS = "artists"
    PREDICTIONS = "predictions"
    RECOMMENDATIONS = "recommendations"
    PLAYLISTS = "held-out playlists"
    TRACKS = "held-out tracks"
    SONGS = "tracks"
    LISTED_SONGS = "playlists' tracks"

    @property
    def kind(self) -> str:
        """Of the recommender that it measures."""
        kinds = {Task.ARTISTS: "artists", Task.SONGS: "tracks", Task.LISTED_SONGS: "tracks"}
        return kinds.get(self, "playlists")


_SONG_SPLITS = {Task.SONGS: hold_out_plays, Task.LISTED_SONGS: hold_out_entries}


@dataclass(frozen=True)
class Study:
    """The data that all trials share, and how it is cut."""

    listening: Listening | None = None
    library: Library | None = None
    folds: int = FOLDS
    """With 1, only the first of the usual folds is measured."""
    seed: int = 0
    length: int | None = None
    """How long the lists are, if not as long as usual."""
    pairs: "Sparse | None" = None
    """Fixed cells to hold out, of the plays or else of the ratings, in place of folds."""
    music: Music | None = None

    def length_of(self, task: Task) -> int:
        return self.length or (PLAYLIST_LENGTH if task.kind == "playlists" else ITEM_LENGTH)

    @property
    def tasks(self) -> list[Task]:
        """What there is enough data for."""
        found = [Task.ARTISTS] if self.listening else []
        if self.music and self.pairs is None:
            found += [Task.SONGS, Task.LISTED_SONGS]
        if self.library:
            found += [Task.PREDICTIONS, Task.RECOMMENDATIONS]
            found += [Task.PLAYLISTS, Task.TRACKS] if self.pairs is None else []
        return [task for task in found if _is_enough(self._dealt(task))]

    def _dealt(self, task: Task) -> Sparse:
        if task is Task.ARTISTS:
            assert self.listening
            return self.listening.profiles.plays
        if task.kind == "tracks":
            assert self.music
            return self.music.dealt if task is Task.SONGS else self.music.tracks.listed
        assert self.library
        if task is Task.TRACKS:
            return self.library.entries
        tastes = self.library.tastes
        return tastes.owned if task is Task.PLAYLISTS else tastes.ratings["overall"]

    def cells(self, task: Task, fold: int) -> Sparse:
        """The cells that a task holds out in a fold."""
        if self.pairs is not None:
            return self.pairs
        return fold_of(self._dealt(task), fold, FOLDS if self.folds == 1 else self.folds, self.seed)

    def fingerprint(self, kind: str) -> str:
        """Tells whether two studies hold out the same of one kind of data in their first fold."""
        held = [self.cells(task, 0) for task in self.tasks if task.kind == kind]
        listed = [(cells.indptr.tolist(), cells.indices.tolist()) for cells in held]
        return hashlib.sha256(repr(listed).encode()).hexdigest()[:16]

    def for_validation(self) -> "Study":
        """The training part of the first fold, cut once more. It holds none of that fold's test."""
        listening, library, tasks = self.listening, self.library, self.tasks
        if listening:
            listening = hold_out(listening, self.cells(Task.ARTISTS, 0)).training
        for task, remove in (
            (Task.PREDICTIONS, splits.without_ratings),
            (Task.TRACKS, splits.without_entries),
            (Task.PLAYLISTS, splits.without_playlists),
        ):
            if library and task in tasks:
                library = remove(library, self.cells(task, 0))
        music = self.music
        for task, take in _SONG_SPLITS.items():
            if music and task in tasks:
                music = take(music, self.cells(task, 0)).training
        return Study(listening, library, 1, self.seed + 1, self.length, music=music)


def _is_enough(dealt: Sparse) -> bool:
    rows = len(set(dealt.tocoo().row.tolist()))
    return rows > 1 and dealt.nnz - rows >= LEAST


@dataclass(frozen=True)
class Trial:
    task: Task
    settings: ArtistSettings | TrackSettings | PlaylistSettings | None
    """None is popularity, for lists of playlists and tracks."""
    variants: tuple[Variant, ...] = ()
    fold: int = 0
    explained: bool = False
    """Whether to measure how much of an item's score its reasons leave unnamed."""
    of_artists: ArtistSettings = field(default_factory=ArtistSettings)
    """Of the engine that tracks inherit from."""


def run_trial(study: Study, trial: Trial) -> Outcome:
    task, settings, library = trial.task, trial.settings, study.library
    cells, length = study.cells(task, trial.fold), study.length_of(task)
    if isinstance(settings, ArtistSettings):
        assert study.listening
        split = hold_out(study.listening, cells)
        return measure_engine(split, settings, length, study.seed, trial.explained)
    if isinstance(settings, TrackSettings) or task in _SONG_SPLITS:
        assert study.music and not isinstance(settings, PlaylistSettings)
        songs = _SONG_SPLITS[task](study.music, cells)
        return measure_tracks(
            songs, trial.of_artists, settings, length, study.seed, trial.explained
        )
    assert library
    if task in (Task.PLAYLISTS, Task.TRACKS):
        remove = splits.without_entries if task is Task.TRACKS else splits.without_playlists
        training, entries = remove(library, cells), cells if task is Task.TRACKS else None
        wanted = splits.lost_tracks(library, training)
        return measure_compositions(training, wanted, entries, settings, length)
    training, test = splits.without_ratings(library, cells), splits.lost_ratings(library, cells)
    if task is Task.RECOMMENDATIONS:
        return {"all": measure_recommendations(training, test, settings, length)}
    assert settings
    # Predictions follow no links, so the fewest are stored.
    model = fit(training.catalogue, training.tastes, replace(settings, reach=1))
    predicted = predicted_ratings(model, training.tastes, test, trial.variants)
    return {
        variant: {"mae": absolute_errors(ratings, training.tastes, test)}
        for variant, ratings in zip(trial.variants, predicted, strict=True)
    }
