"""How well the engines find what was held out of a store."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from api.services.progress import Progress, quiet
from api.services.settings import PLAYLISTS, TRACKS, Settings, Tuned, choose_settings, kind_tuned
from api.services.studies import read_study
from api.views.explained_lists import simulation_notice
from kg.errors import UserError
from kg.store.embedded import Store
from kg.store.facts import Facts
from recommender.evaluation import experiments
from recommender.evaluation.folds import FOLDS
from recommender.evaluation.intervals import Interval
from recommender.evaluation.tables import Plan, Table, measure_plans
from recommender.evaluation.trials import Study, Task
from recommender.threads import IN_TURN, Runner


@dataclass(frozen=True)
class Scope:
    kind: str | None = None
    """One of "artists", "tracks" and "playlists"; by default, whatever there is data for."""
    folds: int | None = None
    length: int | None = None
    test_pairs: Path | None = None
    sweeps: bool = False
    encoding: str = ""
    """That of the test pairs."""


@dataclass(frozen=True)
class Evaluation:
    split: str
    """How the data was cut, in words."""
    folds: int
    seed: int
    simulated: bool
    notes: list[str]
    settings: dict[str, dict[str, Any]]
    """Of each artist engine, and of those for tracks and playlists, if they were measured."""
    tables: list[Table]

    def to_json(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, Interval):
                return value._asdict()
            if isinstance(value, dict):
                return {key: plain(each) for key, each in value.items()}
            return [plain(each) for each in value] if isinstance(value, list) else value

        return {key: plain(value) for key, value in asdict(self).items()}


def simulation_warning(facts: Facts) -> list[str]:
    notice = simulation_notice(facts)
    return [f"The data is simulated, so these figures mean nothing. {notice}"] if notice else []


def settings_to_compare(
    preset: str,
    engines: Sequence[str],
    configs: Sequence[Path],
    tuned: Mapping[str, Tuned],
    *,
    sweeps: bool,
) -> list[Settings]:
    """Of the named engines; or else of the one in use, and of those that the sweeps are about."""
    usual = [None, *experiments.FACTORISATIONS] if sweeps else [None]
    return [choose_settings(preset, name, configs, tuned) for name in engines or usual]


def evaluate(
    store: Store,
    compared: Sequence[Settings],
    scope: Scope,
    tuned: Mapping[str, Tuned] | None = None,
    progress: Progress = quiet,
    run: Runner | None = None,
) -> Evaluation:
    """Measure each artist engine of `compared`; the first also gives all other settings.

    `tuned` is what went into those settings. It keeps to data that their search never saw.
    """
    if scope.test_pairs and scope.folds:
        raise UserError("--test-pairs is one fixed split. Leave out --folds.")
    with store.read() as snapshot:
        study, notes = read_study(snapshot, scope.kind, scope.test_pairs, progress, scope.encoding)
        warning = simulation_warning(snapshot)
    first, tasks = compared[0], study.tasks
    engines = {each.artists.engine: each.artists for each in compared if Task.ARTISTS in tasks}
    settings = {name: asdict(each) for name, each in engines.items()}
    for kind in TRACKS, PLAYLISTS:
        if any(task.kind == kind for task in tasks):
            settings[kind] = asdict(getattr(first, kind))
    used = {name: each for name, each in (tuned or {}).items() if name in settings}
    folds = scope.folds or (1 if used or scope.test_pairs else FOLDS)
    study = replace(study, folds=folds, seed=first.seed, length=scope.length)

    plans: list[Plan] = [*experiments.artist_plans(engines)] if engines else []
    plans += experiments.track_plans(study, first.artists, first.tracks)
    plans += experiments.playlist_plans(study, first.playlists)
    if scope.sweeps:
        plans += experiments.artist_sweeps(engines)
        plans += experiments.playlist_sweeps(study, first.playlists)
    tables = measure_plans(
        study,
        plans,
        run or IN_TURN,
        lambda done, total: progress(f"Measuring: {done} of {total} trials"),
    )
    if not tables:
        raise UserError("Nothing that was held out could be measured. Import more data.")
    split = "the first of five folds" if folds == 1 else f"{folds} folds"
    if study.pairs is not None:
        split = f"{study.pairs.nnz:,} fixed test pairs"
    notes = warning + notes + _tuning_notes(study, used)
    return Evaluation(split, folds, study.seed, bool(warning), notes, settings, tables)


def _tuning_notes(study: Study, used: Mapping[str, Tuned]) -> list[str]:
    seen = [
        name
        for name, tuned in used.items()
        if study.folds > 1 or tuned.unseen != study.fingerprint(kind_tuned(name))
    ]
    if seen:
        return [
            f"The settings for {' and '.join(seen)} were tuned on data that is held out here, so "
            "their figures may be too good. Run `tune` again, and evaluate on the split it kept."
        ]
    if not used:
        return []
    return [f"The settings for {' and '.join(used)} are tuned, without sight of this test data."]
