"""Accuracy of the playlist recommender: ratings, top-15 lists and compositions, 5-fold.

    LINERNOTES_DATA=FOLDER python benchmarks/playlist_accuracy.py [jamendo yahoo-movies playlists]

Exits with 1 if the default misses a target. Needs the `bench` extra.
"""

import argparse
import csv
import itertools
import os
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import rdflib
import surprise
from scipy.sparse import csr_array, diags_array, eye_array, hstack

from recommender.arrays import Vocabulary, matrix_of, row_of, top
from recommender.datasets import Catalogue, Tastes
from recommender.playlists.composition import compose, continue_playlist
from recommender.playlists.model import fit
from recommender.playlists.prediction import predict
from recommender.playlists.ranking import recommend
from recommender.playlists.settings import PRESETS
from recommender.playlists.sparse import pattern
from recommender.ratings import ATTRIBUTES, COMMON_SCALE, DEFAULT_WEIGHTS

FOLDS, LENGTH, SEED = 5, 15, 0
TARGET_MAE = {"jamendo": 0.1244, "yahoo-movies": 0.611}
LOW, HIGH = COMMON_SCALE


def load(name: str) -> tuple[Catalogue, Tastes]:
    """One data set as the engines see it."""
    folder = Path(os.environ["LINERNOTES_DATA"]) / name

    def table(file, **dialect):
        with (folder / file).open(encoding="utf-8", newline="") as lines:
            return list(csv.reader(lines, **dialect))[1:]

    ratings, owned, listed, scale = defaultdict(dict), set(), [], COMMON_SCALE
    if name == "jamendo":
        scale = (0.0, 1.0)
        for user, album, rating, _ in table("ratings.csv"):
            ratings["overall"][user, album] = LOW + (HIGH - LOW) * float(rating)
        listed = [(r[1], r[0], "", r[2], r[4].split("|")) for r in table("tracks.csv")]
    elif name == "yahoo-movies":
        for user, film, *values in table("multi_YM.csv"):
            names = ("overall", "rhythm", "tunes", "lyrics", "performance")
            for attribute, value in zip(names, values, strict=True):
                ratings[attribute][user, film] = float(value)
    else:
        rows = table("playlists.tsv", delimiter="\t", quoting=csv.QUOTE_NONE)
        listed = [(r[4], f"{r[3]}/{r[2]}".casefold(), r[2], r[3], r[6].split(",")) for r in rows]
        owned = {(r[1], r[4]) for r in rows}

    def fold(label):
        return "".join(filter(str.isalnum, label.casefold().replace("&", "and")))

    scheme, skos = (
        rdflib.Graph().parse(Path(__file__).parents[1] / "ontology/genres.ttl"),
        rdflib.SKOS,
    )
    concepts = {fold(o): s for s, o in scheme.subject_objects(skos.prefLabel | skos.altLabel)}
    above = {
        str(c): {*map(str, scheme.transitive_objects(c, skos.broader))} for c in concepts.values()
    }
    tagged = {(r[1], str(concepts.get(fold(g), fold(g)))) for r in listed for g in r[4] if g}
    genres_of = defaultdict(set)
    for track, genre in tagged:
        genres_of[track].add(genre)
    stated = {(r[0], d) for r in listed for d in (f"t:{r[1]}", f"a:{r[3]}", *genres_of[r[1]])}
    widened = {(playlist, wider) for playlist, d in stated for wider in above.get(d, [d])}
    pairs = [*ratings["overall"], *owned]
    listeners = Vocabulary(user for user, _ in pairs)
    playlists = Vocabulary([playlist for _, playlist in pairs] + [r[0] for r in listed])
    tracks, artists = Vocabulary(r[1] for r in listed), Vocabulary(r[3] for r in listed)
    genres, descriptions = Vocabulary(g for _, g in tagged), Vocabulary(d for _, d in widened)

    def ones(cells, rows, columns):
        return matrix_of(((*cell, 1.0) for cell in set(cells)), rows, columns)

    titles = {r[1]: r[2] for r in listed}
    catalogue = Catalogue(
        *(playlists, tracks, artists, genres, descriptions),
        ones((r[:2] for r in listed), playlists, tracks),
        ones(((r[1], r[3]) for r in listed), tracks, artists),
        ones(tagged, tracks, genres),
        tuple(titles[track] for track in tracks),
        ones(stated, playlists, descriptions),
        ones(widened, playlists, descriptions),
    )
    tastes = Tastes(
        listeners,
        {
            a: matrix_of(((*k, v) for k, v in ratings[a].items()), listeners, playlists)
            for a in ATTRIBUTES
        },
        np.tile(scale, (len(listeners), 1)),
        np.tile([DEFAULT_WEIGHTS[a] for a in ATTRIBUTES], (len(listeners), 1)),
        ones(owned, listeners, playlists),
        *(ones([], listeners, columns) for columns in (artists, genres, playlists, tracks)),
    )
    return catalogue, with_genres(catalogue, tastes)


def with_genres(catalogue, tastes):
    """Count the listeners' genres again, so that nothing held out shows through them."""
    known = pattern(tastes.ratings["overall"] + tastes.owned)
    genres = pattern(catalogue.playlist_tracks @ catalogue.track_genres)
    return replace(tastes, genres=csr_array(known @ genres))


def fold_masks(matrix):
    """The matrix's cells, dealt at random into folds."""
    cells = matrix.tocoo()
    dealt = np.random.default_rng(SEED).permutation(cells.nnz) % FOLDS
    for at in (dealt == fold for fold in range(FOLDS)):
        yield csr_array((np.ones(at.sum()), (cells.row[at], cells.col[at])), shape=matrix.shape)


def rating_folds(catalogue, tastes):
    """Training tastes and held-out overall ratings. A rating leaves with all its attributes."""
    for mask in fold_masks(tastes.ratings["overall"]):
        kept = {name: given - given * mask for name, given in tastes.ratings.items()}
        training = with_genres(catalogue, replace(tastes, ratings=kept))
        yield training, tastes.ratings["overall"] * mask


def playlist_folds(catalogue, tastes):
    """Catalogue and tastes without some playlists, and the tracks new to their owners."""
    for mask in fold_masks(tastes.owned):
        kept = diags_array((mask.sum(axis=0) == 0).astype(float), format="csr")
        names = ("playlist_tracks", "stated", "widened")
        smaller = replace(catalogue, **{name: kept @ getattr(catalogue, name) for name in names})
        training = with_genres(smaller, replace(tastes, owned=tastes.owned @ kept))
        yield smaller, training, new_tracks(mask, catalogue.playlist_tracks, smaller, training)


def track_folds(catalogue, tastes):
    """Catalogue and tastes without a fifth of the playlists' entries, and those entries.

    Playlists are described afresh by the tracks that are left, with their artists and genres.
    """
    parts = [eye_array(len(catalogue.tracks)), catalogue.track_artists, catalogue.track_genres]
    by_track = hstack(parts, format="csr")
    keys = Vocabulary(map(str, range(by_track.shape[1])))
    for mask in fold_masks(catalogue.playlist_tracks):
        left = catalogue.playlist_tracks - catalogue.playlist_tracks * mask
        stated = pattern(left @ by_track)
        smaller = replace(
            catalogue, playlist_tracks=left, descriptions=keys, stated=stated, widened=stated
        )
        yield smaller, with_genres(smaller, tastes), mask


def new_tracks(owned, held_out, catalogue, training):
    """Listeners × tracks: held out of their playlists, and in none that they still have."""
    wanted = pattern(owned @ held_out)
    return wanted - wanted * pattern(training.owned @ catalogue.playlist_tracks)


def rows_in(*matrices):
    return np.flatnonzero(np.all([np.diff(matrix.indptr) for matrix in matrices], axis=0))


def mean_error(model, training, held_out):
    """MAE on the listeners' own scale."""
    errors = []
    for row in rows_in(held_out):
        columns, ratings = row_of(held_out, row)
        predicted = predict(model, training, row, [model.catalogue.playlists[c] for c in columns])
        truth = np.interp(ratings, COMMON_SCALE, training.scales[row])
        errors.extend(abs(truth - [scored.score for scored in predicted]))
    return np.mean(errors)


def surprise_error(options, training, held_out):
    """The MAE of Surprise's KNNBaseline, on the same scale."""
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
    errors = abs(asked.data - [algorithm.predict(*pair).est for pair in pairs])
    return np.mean(errors * np.ptp(training.scales[asked.row], axis=1) / (HIGH - LOW))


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
            errors[str(options)] = surprise_error(options, training, held_out)
        return errors[str(options)]

    for place in (2, 1, 3, 0) * 2:
        best = min(([*best[:place], one, *best[place + 1 :]] for one in choices[place]), key=error)
    return best


def list_quality(lists, wanted):
    """HITS, mean NDCG and mean length of lists of columns, given by row."""
    discounts = 1 / np.log2(np.arange(2, LENGTH + 2))
    hits, gains = 0, []
    for row, listed in lists.items():
        relevant = row_of(wanted, row)[0]
        found = np.isin(listed, relevant)
        hits += found.sum()
        gains.append(discounts[: len(found)] @ found / discounts[: len(relevant)].sum())
    return {"HITS": hits, "NDCG": np.mean(gains), "length": np.mean([*map(len, lists.values())])}


def popular_lists(counts, known, rows):
    lists = {}
    for row in rows:
        scores = counts.astype(float)
        scores[row_of(known, row)[0]] = -1
        lists[row] = top(scores, LENGTH)
    return lists


def liked(held_out):
    return csr_array(held_out >= (LOW + HIGH) / 2).astype(float)


def recommendation_quality(model, training, held_out):
    """Held-out playlists rated in the upper half of the scale, for listeners with a history."""
    wanted, keys = liked(held_out), model.catalogue.playlists
    lists = {
        row: keys.rows(scored.item for scored in recommend(model, training, row, LENGTH).items)
        for row in rows_in(wanted, training.ratings["overall"])
    }
    return list_quality(lists, wanted)


def composition_quality(model, training, wanted):
    """The tracks of held-out playlists, for owners who have another playlist."""
    made = {row: compose(model, training, row, LENGTH) for row in rows_in(wanted, training.owned)}
    keys = model.catalogue.tracks
    lists = {row: keys.rows(s.item for s in one.ranking.items) for row, one in made.items()}
    figures = list_quality(lists, wanted)
    measures = ("appropriateness", "appropriateness_increase", "matching_genre_ratio")
    for label, measure in zip(("AF", "AF increase", "MGR"), measures, strict=True):
        values = [getattr(one, measure) for one in made.values()]
        figures[label] = np.mean([value for value in values if value is not None])
    return figures


def continuation_quality(model, held_out):
    """Each playlist's held-out tracks, from those that are left."""
    catalogue, lists = model.catalogue, {}
    for row in rows_in(held_out, catalogue.playlist_tracks):
        ranking = continue_playlist(model, catalogue.playlists[row], LENGTH).ranking
        lists[row] = catalogue.tracks.rows(scored.item for scored in ranking.items)
    return list_quality(lists, held_out)


def measure_ratings(catalogue, tastes):
    folds = list(rating_folds(catalogue, tastes))
    options = tune_surprise(*next(rating_folds(catalogue, folds[0][0])))
    print(f"  KNNBaseline's k, min_k, similarity and damping: {options}")
    for training, held_out in folds:
        for preset, settings in PRESETS.items():
            model = fit(catalogue, training, settings)
            quality = recommendation_quality(model, training, held_out)
            yield preset, {"MAE": mean_error(model, training, held_out)} | quality
        yield "KNNBaseline", {"MAE": surprise_error(options, training, held_out)}
        given, wanted = training.ratings["overall"], liked(held_out)
        lists = popular_lists(liked(given).sum(axis=0), given, rows_in(wanted, given))
        yield "popularity", list_quality(lists, wanted)


def popular_tracks(catalogue, known, wanted):
    counts = pattern(catalogue.playlist_tracks).sum(axis=0)
    return list_quality(popular_lists(counts, known, rows_in(wanted, known)), wanted)


def measure_compositions(catalogue, tastes):
    for smaller, training, wanted in playlist_folds(catalogue, tastes):
        for preset, settings in PRESETS.items():
            quality = composition_quality(fit(smaller, training, settings), training, wanted)
            yield f"compose, playlists held out: {preset}", quality
        quality = popular_tracks(smaller, training.owned @ smaller.playlist_tracks, wanted)
        yield "compose, playlists held out: popularity", quality
    for smaller, training, held_out in track_folds(catalogue, tastes):
        wanted, left = (
            new_tracks(tastes.owned, held_out, smaller, training),
            smaller.playlist_tracks,
        )
        for preset, settings in PRESETS.items():
            model = fit(smaller, training, settings)
            yield (
                f"compose, tracks held out: {preset}",
                composition_quality(model, training, wanted),
            )
            yield f"continue: {preset}", continuation_quality(model, held_out)
        quality = popular_tracks(smaller, training.owned @ left, wanted)
        yield "compose, tracks held out: popularity", quality
        yield "continue: popularity", popular_tracks(smaller, left, held_out)


def report(name):
    """Print one data set's means over the folds, and say whether the default met its targets."""
    print(name)
    measure = measure_ratings if name in TARGET_MAE else measure_compositions
    results = defaultdict(lambda: defaultdict(list))
    for method, figures in measure(*load(name)):
        for label, value in figures.items():
            results[method][label].append(value)
    for method, figures in sorted(results.items()):
        print(
            f"  {method:{max(map(len, results))}}",
            *(f"{label} {np.mean(v):<8.4f}" for label, v in figures.items()),
        )
    if name not in TARGET_MAE:
        return True
    ours, theirs = results["default"]["MAE"], results["KNNBaseline"]["MAE"]
    print(f"  MAE by fold: default {np.round(ours, 4)}, KNNBaseline {np.round(theirs, 4)}")
    met = np.mean(ours) <= min(TARGET_MAE[name], np.mean(theirs))
    print(f"  at most {TARGET_MAE[name]} and KNNBaseline's: {'met' if met else 'MISSED'}")
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=[*TARGET_MAE, "playlists"])
    names = parser.parse_args().names
    if "LINERNOTES_DATA" not in os.environ:
        parser.error("set LINERNOTES_DATA to the folder that holds the data sets")
    verdicts = [report(name) for name in names]
    sys.exit(0 if all(verdicts) else 1)
