"""Accuracy of the default playlist recommender: ratings, top-15 lists and compositions, 5-fold.

    LINERNOTES_DATA=FOLDER python -m benchmarks.playlist_accuracy [jamendo yahoo-movies playlists]

Exits with 1 if it misses a target. Needs the `bench` extra. papers.py measures the paper's preset.
"""

import argparse
import itertools
import sys

import numpy as np
import surprise

from api.services.evaluate import Scope, evaluate
from api.services.progress import quiet
from api.services.settings import Settings
from api.services.studies import read_study
from api.views.evaluation_tables import interval_text
from benchmarks.real_data import imported, show
from recommender.evaluation.intervals import Bootstrap, Observations
from recommender.evaluation.playlist_splits import lost_ratings, without_ratings
from recommender.evaluation.predictions import Variant, absolute_errors
from recommender.evaluation.trials import Study, Task, Trial, run_trial
from recommender.ratings import COMMON_SCALE

TARGET_MAE = {"jamendo": 0.1244, "yahoo-movies": 0.611}


def rating_fold(study: Study, fold: int):
    """The training tastes and the held-out ratings that `evaluate` uses."""
    cells = study.cells(Task.PREDICTIONS, fold)
    return without_ratings(study.library, cells).tastes, lost_ratings(study.library, cells)


def surprise_errors(options, training, held_out) -> Observations:
    """The errors of Surprise's KNNBaseline."""
    neighbours, least, similarity, (listener_damping, playlist_damping) = options
    algorithm = surprise.KNNBaseline(
        k=neighbours,
        min_k=least,
        sim_options=similarity,
        bsl_options={"reg_u": listener_damping, "reg_i": playlist_damping},
        verbose=False,
    )
    given, asked = training.ratings["overall"].tocoo(), held_out.tocoo()
    rows = list(zip(given.row.tolist(), given.col.tolist(), given.data, itertools.repeat(None)))
    dataset = surprise.Dataset(surprise.Reader(rating_scale=COMMON_SCALE))
    algorithm.fit(dataset.construct_trainset(rows))
    pairs = zip(asked.row.tolist(), asked.col.tolist(), strict=True)
    predicted = np.array([algorithm.predict(*pair).est for pair in pairs])
    return absolute_errors(predicted, training, held_out)


def tune_surprise(training, held_out):
    """KNNBaseline's best options on a validation split, by two sweeps over one at a time."""
    measures = [{"name": "msd"}, {"name": "cosine"}]
    measures += [{"name": "pearson_baseline", "shrinkage": s} for s in (25, 100, 400)]
    choices = [
        (30, 10, 60),
        (1, 2, 3, 5, 10),
        [measure | {"user_based": user} for user in (False, True) for measure in measures],
        [(3, 5), (1, 2), (1, 5), (1, 10), (2, 2), (2, 10), (5, 5), (15, 10)],
    ]
    best, errors = [options[0] for options in choices], {}

    def error(options):
        if str(options) not in errors:
            errors[str(options)] = surprise_errors(options, training, held_out).mean
        return errors[str(options)]

    for place in (2, 1, 3, 0) * 2:
        best = min(([*best[:place], one, *best[place + 1 :]] for one in choices[place]), key=error)
    return best


def beats_surprise(study: Study, target: float) -> bool:
    options = tune_surprise(*rating_fold(study.for_validation(), 0))
    print(f"\nKNNBaseline's k, min_k, similarity and damping: {options}")
    settings, folds = Settings().playlists, range(study.folds)
    variant = Variant.of(settings)
    trials = [Trial(Task.PREDICTIONS, settings, (variant,), fold) for fold in folds]
    by_fold = {
        "default": [run_trial(study, trial)[variant]["mae"] for trial in trials],
        "KNNBaseline": [surprise_errors(options, *rating_fold(study, fold)) for fold in folds],
    }
    bootstrap = Bootstrap({name: Observations.joined(each) for name, each in by_fold.items()})
    for name, errors in by_fold.items():
        figures = ", ".join(f"{each.mean:.4f}" for each in errors)
        print(f"{name}: MAE {interval_text(bootstrap.interval(name), 'mae')}; by fold {figures}")
    difference = bootstrap.difference("default", "KNNBaseline")
    met = bootstrap.interval("default").value <= target and difference.value <= 0
    print(f"default − KNNBaseline: {interval_text(difference, 'mae', difference=True)}")
    print(f"At most {target} and KNNBaseline's: {'met' if met else 'MISSED'}")
    return met


def report(name: str) -> bool:
    """Print one data set's figures, and say whether the default met its targets."""
    print(f"\n# {name}")
    with imported(name) as store:
        show(evaluate(store, [Settings()], Scope("playlists")).tables)
        if name not in TARGET_MAE:
            return True
        with store.read() as snapshot:
            study, _ = read_study(snapshot, "playlists", None, quiet)
    return beats_surprise(study, TARGET_MAE[name])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=[*TARGET_MAE, "playlists"])
    verdicts = [report(name) for name in parser.parse_args().names]
    sys.exit(0 if all(verdicts) else 1)
