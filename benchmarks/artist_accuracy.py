"""Accuracy of the artist engines on HetRec's fixed split, beside a tuned `implicit` ALS.

    LINERNOTES_DATA=FOLDER python -m benchmarks.artist_accuracy [STORE] [--tune]

STORE holds HetRec already, which saves the import. --tune searches settings on validation pairs
cut from the training part, and measures nothing on the test pairs.
Exits with 1 if the blend misses a target. Needs the `bench` extra.
"""

import argparse
import os
import sys
import tempfile
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_array, csr_matrix

from api.cli.terminal import say, say_table
from api.services.ingest import import_records
from api.services.progress import quiet
from api.services.stores import open_store
from api.services.studies import read_study
from api.views.evaluation_tables import interval_text
from benchmarks.real_data import imported
from kg.sources.sample import sample_records
from recommender.evaluation.artist_splits import ArtistSplit, hold_out
from recommender.evaluation.artists import measure_engine, measure_scores
from recommender.evaluation.intervals import estimate, paired_difference
from recommender.evaluation.trials import Study, Task
from recommender.items.factorisation import confidence
from recommender.items.liking import relative
from recommender.items.settings import PRESETS, ArtistSettings
from recommender.sparse import owners
from recommender.threads import single_blas_thread

TARGET_NDCG = 0.275
LENGTH, SEED = 10, 0


@dataclass(frozen=True)
class Implicit:
    """The peer's settings, as --tune chose them. It is offered our weighting of plays too."""

    factors: int = 256
    iterations: int = 8
    regularisation: float = 50.0
    play_confidence: float = 16.0
    relative_plays: bool = True


IMPLICIT_CHOICES = {
    "regularisation": (30.0, 50.0, 70.0, 100.0, 140.0, 200.0),
    "play_confidence": (1.0, 2.5, 5.0, 10.0, 16.0, 25.0, 40.0),
    "factors": (32, 64, 128, 256),
    "iterations": (8, 15, 30),
}
BLEND_CHOICES = {
    "regularisation": (70.0, 100.0, 140.0),
    "play_confidence": (16.0, 25.0, 40.0),
    "artist_tag_weight": (0.3, 0.6, 1.0),
    "listener_tag_weight": (0.03, 0.1, 0.3),
    "neighbour_weight": (0.1, 0.2, 0.35),
    "description_weight": (1.2, 1.7, 2.4),
    "friend_weight": (0.1, 0.2, 0.3),
}
PAPER_CHOICES = {
    "play_confidence": (0.5, 1.0, 2.5, 5.0),
    "regularisation": (3.0, 10.0, 30.0),
    "listener_tag_weight": (0.003, 0.02, 0.1),
    "artist_tag_weight": (0.03, 0.1, 0.3),
    "listener_tag_confidence": (5.0, 30.0, 150.0),
    "artist_tag_confidence": (10.0, 40.0, 150.0),
}


def measure(split: ArtistSplit, settings: ArtistSettings | Implicit):
    if isinstance(settings, ArtistSettings):
        return measure_engine(split, settings, LENGTH, SEED)
    plays = split.training.profiles.plays
    counts = relative(plays.data, owners(plays)) if settings.relative_plays else plays.data
    cells = plays.indices.astype(np.int32), plays.indptr.astype(np.int32)
    weights = csr_matrix(
        (confidence(counts, settings.play_confidence), *cells), plays.shape, np.float32
    )
    with single_blas_thread():
        peer = AlternatingLeastSquares(
            settings.factors,
            settings.regularisation,
            iterations=settings.iterations,
            random_state=SEED,
        )
        peer.fit(weights, show_progress=False)
    return measure_scores(
        split, lambda rows: peer.user_factors[rows] @ peer.item_factors.T, LENGTH, SEED
    )


def first_split(study: Study) -> ArtistSplit:
    return hold_out(study.listening, study.cells(Task.ARTISTS, 0))


def with_taggings(split: ArtistSplit, share: float) -> ArtistSplit:
    """The same split, with only a random share of the taggings to train on."""
    data = split.training
    kept = data.taggings[np.random.default_rng(SEED).random(len(data.taggings)) < share]
    # Holding out nothing counts both tag matrices anew.
    thinned = hold_out(replace(data, taggings=kept), csr_array(split.test.shape))
    return replace(split, training=thinned.training)


def descend(start, choices, loss, sweeps: int):
    """Try each setting's choices in turn, keeping the best, and print where that ends."""
    loss, best = cache(loss), start
    for name in [*choices] * sweeps:
        best = min((best, *(replace(best, **{name: each}) for each in choices[name])), key=loss)
    print(
        f"{abs(loss(best)):.4f} from {abs(loss(start)):.4f}, in {loss.cache_info().currsize} trials: {best}",
        flush=True,
    )


def tune(split: ArtistSplit) -> None:
    def top_of_list(settings) -> float:
        return -measure(split, settings)["all"]["ndcg"].mean

    def percentile_rank(settings) -> float:
        """The mean of the paper's three methods, which share a preset, so as to favour none."""
        methods = (replace(settings, engine=name) for name in ("mf", "tmf", "wtmf"))
        return np.mean([measure(split, each)["all"]["percentile_rank"].mean for each in methods])

    say("Validation NDCG@10")
    for start in (
        Implicit(),
        Implicit(128, 15, 70.0, 2.5, relative_plays=False),
    ):
        descend(start, IMPLICIT_CHOICES, top_of_list, 2)
    descend(ArtistSettings(), BLEND_CHOICES, top_of_list, 1)
    say("Validation percentile rank")
    descend(PRESETS["paper"], PAPER_CHOICES, percentile_rank, 1)


def compare(title: str, split: ArtistSplit, rivals: dict[str, ArtistSettings | Implicit]):
    """Print a table. Returns the blend's NDCG, and its paired difference from each rival's."""
    measured = {
        name: measure(split, each)["all"]
        for name, each in {"blend": ArtistSettings(), **rivals}.items()
    }
    ours = measured["blend"]["ndcg"]
    leads = {name: paired_difference(ours, measured[name]["ndcg"]) for name in rivals}
    rows = [
        [
            name,
            *(
                interval_text(estimate(found[each]), each)
                for each in ("ndcg", "recall", "percentile_rank")
            ),
            interval_text(leads.get(name), "ndcg", difference=True),
        ]
        for name, found in measured.items()
    ]
    say("", title, "")
    say_table(["", "NDCG@10", "Recall@10", "percentile rank", "the blend's lead in NDCG"], rows)
    sys.stdout.flush()
    return ours.mean, leads


def demo_split() -> ArtistSplit:
    with tempfile.TemporaryDirectory() as folder:
        store = open_store(folder)
        import_records(store, lambda report: sample_records())
        with store.read() as snapshot:
            return first_split(read_study(snapshot, "artists", None, quiet)[0])


def report(split: ArtistSplit) -> bool:
    plain = {name: ArtistSettings(engine=name) for name in ("wtmf", "popularity")}
    peers = {"implicit": Implicit(), "mf": ArtistSettings(engine="mf")}
    ndcg, leads = compare("HetRec, fixed split", split, peers | plain)
    compare("With 5% of the taggings", with_taggings(split, 0.05), plain)
    compare("With no tags", with_taggings(split, 0), plain)
    compare("The demo: simulated, so only a sanity check", demo_split(), plain)
    met = ndcg >= TARGET_NDCG and leads["implicit"].low > 0
    say("", f"NDCG@10 of {TARGET_NDCG}, and clearly above implicit: {'met' if met else 'MISSED'}")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("store", nargs="?")
    parser.add_argument("--tune", action="store_true")
    options = parser.parse_args()
    if "LINERNOTES_DATA" not in os.environ:
        parser.error("set LINERNOTES_DATA to the folder that holds the data sets")
    pairs = Path(os.environ["LINERNOTES_DATA"]) / "hetrec-split" / "test-pairs.tsv"
    source = (
        nullcontext(open_store(options.store))
        if options.store
        else imported("hetrec2011-lastfm-2k")
    )
    with source as store, store.read() as snapshot:
        study, _ = read_study(snapshot, "artists", pairs, quiet)
    if options.tune:
        tune(first_split(study.for_validation()))
        return 0
    return 0 if report(first_split(study)) else 1


if __name__ == "__main__":
    sys.exit(main())
