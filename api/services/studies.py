"""The data that `evaluate` and `tune` work on."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from api.services.fixed_splits import (
    Period,
    RowsOutside,
    Split,
    before,
    with_pairs,
    with_period,
    with_rows,
)
from api.services.pair_tables import Names, read_pairs
from api.services.progress import Progress
from kg.errors import UserError
from kg.extraction.activity import Activity
from kg.extraction.listening import Interests
from kg.extraction.periods import Timeline
from kg.extraction.playlists import extract_described, extract_tastes, forget_own_taggings
from kg.extraction.tracks import TrackInterests
from kg.store.facts import Facts
from recommender.datasets import Listening
from recommender.evaluation.playlist_splits import Library
from recommender.evaluation.tracks import Music
from recommender.evaluation.trials import LEAST, Study


def read_study(
    facts: Facts, kind: str | None, split: Split | None, progress: Progress, encoding: str = ""
) -> tuple[Study, list[str]]:
    """Whatever of this kind there is enough of, and notes for the user."""
    path = split.path if isinstance(split, RowsOutside) else split
    table = read_pairs(path, encoding) if isinstance(path, Path) else None
    progress("Reading the graph")
    if isinstance(split, Period):
        timeline = Timeline(facts)
        earlier = _study(before(timeline, split), kind, "Before --test-from, the store")
        return with_period(earlier, timeline, split)
    # Pairs are of tracks only if the user says so.
    study = _study(Activity(facts).prefetch(), kind, with_tracks=not isinstance(split, Path))
    notes = list(_notes_on_totals(study))
    if table is None:
        return study, notes
    fixed = with_pairs if isinstance(split, Path) else with_rows
    study, of_table = fixed(Names(facts, study), study, table)
    return study, notes + of_table


def _notes_on_totals(study: Study) -> Iterator[str]:
    listening = study.music.artists if study.music else study.listening
    if listening and listening.tag_weights is not None:
        yield (
            "The weights of artists' tags stay in training. If they include these listeners' own "
            "taggings of held-out artists, the engines that use tags look better than they are."
        )
    if listening and listening.tag_counts is not None:
        yield "A listener's tag counts could give a held-out artist away, so they leave with it."


def _study(
    activity: Activity, kind: str | None, subject: str = "The store", with_tracks: bool = True
) -> Study:
    listening, library, music = None, None, None
    if kind != "playlists":
        listening = Interests(activity).listening()
    if kind != "artists":
        forget_own_taggings(activity)
    if kind in (None, "playlists") and (described := extract_described(activity)):
        library = Library(described[0], extract_tastes(activity, described[0]), described[1])
        if library.entries.nnz:
            library = replace(library, listening=listening or Interests(activity).listening())
    if listening and (kind == "tracks" or (kind is None and with_tracks)):
        music = read_music(activity, listening)
    study = Study(None if kind == "tracks" else listening, library, music=music)
    if not study.tasks:
        needs = {"artists": "artists played", "tracks": "tracks", "playlists": "ratings or tracks"}
        what = needs.get(kind or "", "artists played, ratings or tracks")
        raise UserError(
            f"{subject} has too little to hold any out: it takes two listeners or playlists, and "
            f"{LEAST} {what} beyond the first of "
            "each. Import more, or run `linernotes fetch hetrec`."
        )
    return study


def read_music(activity: Activity, listening: Listening) -> Music:
    """The activity is everyone's. A listener's tags of a track would tell that they play it."""
    heard = {
        (listener, track)
        for listener, own in activity.heard.items()
        for tracks in own.values()
        for track in tracks
    }
    activity.taggings = {each for each in activity.taggings if each[:2] not in heard}
    tracks = TrackInterests(Interests(activity))
    return Music(listening, tracks.listening(tracks.repertoire(), listening.profiles))
