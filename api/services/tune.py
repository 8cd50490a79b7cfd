"""Searching for the settings that suit a store, and saving those that beat the shipped ones."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from api.services.evaluate import simulation_warning
from api.services.progress import Progress, quiet
from api.services.settings import (
    PLAYLISTS,
    TRACKS,
    Settings,
    Tuned,
    choose_settings,
    kind_tuned,
    read_tuned,
    save_tuned,
)
from api.services.studies import read_study
from kg.errors import UserError
from kg.store.embedded import Store
from recommender.evaluation.intervals import Interval
from recommender.evaluation.search import Goal, artist_goal, playlist_goals, search, track_goals
from recommender.evaluation.trials import Study, Task
from recommender.items.settings import ENGINES
from recommender.threads import IN_TURN, Runner


@dataclass(frozen=True)
class Searched:
    """One search. Its figures are of the validation data, and None if it had no time or data."""

    name: str
    task: str
    measure: str
    trials: int
    finished: bool
    start: float | None
    best: float | None
    difference: Interval | None
    changes: dict[str, Any]
    """Empty unless the best settings clearly beat those that the search started from."""


@dataclass(frozen=True)
class Tuning:
    simulated: bool
    notes: list[str]
    searches: list[Searched]

    def to_json(self) -> dict[str, Any]:
        searches = [
            asdict(each) | {"difference": each.difference and each.difference._asdict()}
            for each in self.searches
        ]
        return asdict(self) | {"searches": searches}


def tune(
    store: Store,
    budget: float,
    engines: Sequence[str] = (),
    kind: str | None = None,
    test_pairs: Path | None = None,
    progress: Progress = quiet,
    run: Runner | None = None,
    clock: Callable[[], float] = time.monotonic,
    *,
    encoding: str = "",
) -> Tuning:
    """No trial starts after `budget` seconds. Time that a search leaves goes to the next."""
    end, saved = clock() + budget, read_tuned(store)
    default = Settings().artists.engine
    names = engines or sorted(ENGINES, key=lambda name: name != default)
    shipped: dict[str, Any] = {
        each.engine: each for each in (choose_settings(engine=name).artists for name in names)
    }
    with store.read() as snapshot:
        kind = kind or ("artists" if engines else None)
        whole, notes = read_study(snapshot, kind, test_pairs, progress, encoding)
        warning = simulation_warning(snapshot)
    study = whole.for_validation()
    goals = _goals(study, list(shipped))
    shipped |= {TRACKS: Settings().tracks, PLAYLISTS: Settings().playlists}
    # The default engine is the one in use, so it gets three shares of the time.
    shares = [3 if name == default else 1 for name, _ in goals]
    chosen, searches = dict(shipped), []

    def searching(name: str, goal: Goal, until: float) -> Searched:
        progress(step := f"Tuning {name}")
        start = chosen[name]
        found = search(
            study,
            goal,
            start,
            run or IN_TURN,
            lambda: clock() < until,
            lambda n: progress(f"{step}: {n} trials"),
        )
        chosen[name] = found.settings
        figures = found.trials, found.finished, found.start, found.best, found.difference
        return Searched(name, goal.task, goal.measure, *figures, _changes(start, found.settings))

    for at, (name, goal) in enumerate(goals):
        now = clock()
        searches.append(searching(name, goal, now + (end - now) * shares[at] / sum(shares[at:])))
    for name in {each.name for each in searches if each.trials > 1}:
        saved.pop(name, None)
        if changes := _changes(shipped[name], chosen[name]):
            saved[name] = Tuned(changes, whole.fingerprint(kind_tuned(name)))
    save_tuned(store, saved)
    if not all(each.finished for each in searches):
        notes.append("The time ran out before every search ended. A larger --budget may find more.")
    return Tuning(bool(warning), warning + notes, searches)


def _goals(study: Study, engines: list[str]) -> list[tuple[str, Goal]]:
    goals = [(name, artist_goal(name, study)) for name in engines if Task.ARTISTS in study.tasks]
    goals += [(TRACKS, goal) for goal in track_goals(study)]
    goals += [(PLAYLISTS, goal) for goal in playlist_goals(study)]
    if not goals:
        raise UserError("Too little is left to tune on once the test data is out. Import more.")
    if not (goals := [(name, goal) for name, goal in goals if goal.settings]):
        raise UserError(f"{' and '.join(engines)} has no settings to tune. Name another engine.")
    return goals


def _changes(old: Any, new: Any) -> dict[str, Any]:
    return {name: value for name, value in asdict(new).items() if value != getattr(old, name)}


def forget_tuning(store: Store) -> None:
    store.pointer()
    save_tuned(store, {})
