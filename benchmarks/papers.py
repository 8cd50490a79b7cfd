"""Both papers' experiments on real data, with each method as published.

LINERNOTES_DATA=FOLDER python -m benchmarks.papers [jamendo yahoo-movies playlists hetrec]
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path

from api.services.evaluate import Evaluation, Scope, evaluate
from api.services.progress import quiet
from api.services.settings import Settings, choose_settings
from api.services.studies import read_study
from api.views.evaluation_report import write_report
from benchmarks.real_data import imported, show
from kg.store.embedded import Store
from recommender.evaluation.experiments import FACTORISATIONS, SIZES
from recommender.evaluation.tables import Table
from recommender.evaluation.trials import Study, Task, Trial, run_trial
from recommender.items.settings import ArtistSettings

GRID = {"regularisation": (3.0, 30.0, 300.0), "play_confidence": (2.5, 25.0)}
TAG_WEIGHTS = (0.0, 0.1, 1.0, 10.0)
"""μ₁ and μ₂ together. At 0, TMF and WTMF are MF."""
LARGE_GRID = (100.0, 300.0, 1000.0)


def best_on_validation(validation: Study) -> list[Settings]:
    """One grid for the three engines, at 10 factors and 10 iterations, by percentile rank."""
    ranks, chosen = {}, []
    for engine in reversed(FACTORISATIONS):
        paper, tried = choose_settings("paper", engine), {}
        for *values, weight in product(
            *GRID.values(), TAG_WEIGHTS[: 1 if engine == "mf" else None]
        ):
            changes = dict(zip(GRID, values, strict=True))
            changes |= {"listener_tag_weight": weight, "artist_tag_weight": weight}
            settings = replace(paper.artists, **changes)
            key = (*values, weight, engine if weight else "mf")
            if key not in ranks:
                outcome = run_trial(validation, Trial(Task.ARTISTS, settings))
                ranks[key] = outcome["all"]["percentile_rank"].mean
            tried[settings] = ranks[key], changes
        best = min(tried, key=lambda each: tried[each][0])
        print(f"{engine}: {tried[best][0]:.2%} on validation data with {tried[best][1]}")
        chosen.insert(0, replace(paper, artists=best))
    return chosen


def at_most_factors(store: Store, validation: Study, compared: list[Settings]) -> Table:
    """The end of Figure 1, with λ chosen again: what suits 10 factors lets 100 overfit."""

    def rank(settings: ArtistSettings) -> float:
        return run_trial(validation, Trial(Task.ARTISTS, settings))["all"]["percentile_rank"].mean

    large = []
    for each in compared:
        sized = replace(each.artists, factors=max(SIZES))
        best = min((replace(sized, regularisation=value) for value in LARGE_GRID), key=rank)
        print(f"{best.engine}, {best.factors} factors: regularisation {best.regularisation}")
        large.append(replace(each, artists=best))
    table = evaluate(store, large, Scope("artists", folds=1)).tables[0]
    return replace(table, key="large", title="Artists, 100 factors, λ chosen again, first fold")


def vall(store: Store) -> Evaluation:
    """Five folds at the paper's basic setting, and its two figures on the first of them."""
    with store.read() as snapshot:
        study, _ = read_study(snapshot, "artists", None, quiet)
    validation = study.for_validation()
    compared = best_on_validation(validation)
    basic = evaluate(store, compared, Scope("artists"))
    swept = evaluate(store, compared, Scope("artists", folds=1, sweeps=True))
    figures = [replace(t, title=f"{t.title}, first fold") for t in swept.tables if t.swept]
    large = at_most_factors(store, validation, compared)
    return replace(basic, tables=[*basic.tables, *figures, large])


def chedrawy_and_abidi(store: Store) -> Evaluation:
    return evaluate(store, [choose_settings("paper")], Scope("playlists", sweeps=True))


EXPERIMENTS = {
    "jamendo": ("jamendo", chedrawy_and_abidi),
    "yahoo-movies": ("yahoo-movies", chedrawy_and_abidi),
    "playlists": ("playlists", chedrawy_and_abidi),
    "hetrec": ("hetrec2011-lastfm-2k", vall),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=list(EXPERIMENTS))
    parser.add_argument("--report", type=Path, metavar="DIR", help="write a report for each here")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(EXPERIMENTS):
        parser.error(f"there is no {', '.join(unknown)}; choose from {', '.join(EXPERIMENTS)}")
    for name in arguments.names:
        folder, experiment = EXPERIMENTS[name]
        print(f"\n# {name}")
        with imported(folder) as store:
            evaluation = experiment(store)
        show(evaluation.tables)
        if arguments.report:
            (arguments.report / name).mkdir(parents=True, exist_ok=True)
            write_report(evaluation, arguments.report / name, name)


if __name__ == "__main__":
    main()
