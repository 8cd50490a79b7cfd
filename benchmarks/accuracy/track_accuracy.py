"""Compares the track engine with tuned peers and popularity, on three real data sets.

    python -m benchmarks track_accuracy [NAME...] [--tune]

--tune searches settings on the validation splits, and measures nothing on the test splits.
Exits with 1 if the engine misses a target. Needs the `bench` extra.
"""

import argparse
import sys
from dataclasses import replace
from functools import cache

from scipy.sparse import csr_array

from benchmarks.accuracy.peers.tracks import WEIGHTINGS, Ease, Implicit
from benchmarks.accuracy.splits import tracks as track_splits
from linernotes.cli.terminal import print_lines, print_table
from linernotes.recommender.evaluation.intervals import estimate, paired_difference
from linernotes.recommender.evaluation.tracks import (
    measure_track_engine,
    measure_track_scores,
    measure_tracks,
)
from linernotes.recommender.items.model import fit
from linernotes.recommender.items.settings import ArtistSettings, TrackSettings
from linernotes.recommender.items.track_model import TrackEngine, fit_tracks, unplayed
from linernotes.recommender.parallel.threads import single_blas_thread
from linernotes.views.evaluation.tables import interval_text

LENGTH, SEED = 10, 0
SPLITS = {
    "lfm2b-10k": track_splits.lfm2b,
    "wfmu": track_splits.wfmu,
    "playlists": track_splits.playlists,
}
TARGETS = {"lfm2b-10k": 1.10, "wfmu": 1.0, "playlists": 1.0}
"""The least ratio of NDCG to the best rival's."""
PEERS = {
    "lfm2b-10k": (Implicit(1024, 100.0, 50.0, iterations=16), Ease(50.0)),
    "wfmu": (Implicit(32, 150.0, 30.0, "logarithm", 16), Ease(50.0)),
    "playlists": (Implicit(64, 30.0, 30.0), Ease(30.0)),
}
"""Chosen from the ladders below on each validation split. Ours has its shipped settings on all."""

_PENALTIES = (1, 3, 10, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000, 3000, 10_000, 30_000)
PEER_LADDERS = {
    Ease: {"regularisation": _PENALTIES, "weighting": WEIGHTINGS},
    Implicit: {
        "regularisation": _PENALTIES,
        "alpha": (1, 2, 5, 10, 20, 30, 50, 100, 200, 400),
        "weighting": WEIGHTINGS,
        "factors": (16, 32, 64, 128, 256, 512, 1024),
        "iterations": (4, 8, 16),
    },
}
OUR_LADDERS = {
    "companion_weight": (0.0, 1.0, 2.0, 3.0, 4.5),
    "description_weight": (0.0, 0.15, 0.35, 0.7),
    "familiarity_weight": (0.1, 0.15, 0.2, 0.3, 0.45),
    "devotion_weight": (0.0, 0.5, 1.0, 1.5, 2.5),
    "artist_weight": (0.15, 0.3, 0.45, 0.7),
    "regularisation": (50.0, 70.0, 100.0, 140.0),
    "play_confidence": (25.0, 40.0, 60.0, 90.0),
    "maker_confidence": (100.0, 300.0, 800.0),
}
SAY = {"lfm2b-10k": 1.0, "playlists": 0.2, "wfmu": 0.02}
"""How much each data set counts in our settings: less, the noisier its figures are."""


def measure(split, method):
    """Measure a method on a split. None stands for ranking by popularity."""
    if isinstance(method, Implicit | Ease):
        with single_blas_thread():
            return measure_track_scores(split, method.scorer(split), LENGTH)["all"]
    return measure_tracks(split, ArtistSettings(), method, LENGTH, SEED)["all"]


def without_track_plays(split):
    """Return the split as if the training had seen everyone's artists, and none of their tracks."""
    data = split.training
    model = unplayed(data.tracks.song_index, TrackSettings())
    engine = TrackEngine(model, fit(data.artists, ArtistSettings(), SEED))
    return measure_track_engine(split, engine, LENGTH)["all"]


def on_songs_alone(split):
    """Measure the engine on the peers' input: who has which song, with no artist or description."""
    tracks = split.training.tracks
    bare = replace(
        tracks.song_index,
        makers=csr_array(tracks.song_index.makers.shape),
        described=csr_array(tracks.song_index.described.shape),
    )
    model = fit_tracks(replace(tracks, song_index=bare), TrackSettings(), SEED)
    return measure_track_engine(split, TrackEngine(model, None), LENGTH)["all"]


def climb(start, ladders, merit):
    """Move each setting to a neighbouring rung for as long as that helps."""
    merit, best, began = cache(merit), start, None
    while best != began:
        began = best
        for name, rungs in ladders.items():
            last = None
            while best != last:
                last, at = best, rungs.index(getattr(best, name))
                near = rungs if name == "weighting" else rungs[max(at - 1, 0) : at + 2]
                best = max([best, *(replace(best, **{name: each}) for each in near)], key=merit)
    print(f"{merit(best):.4f}, in {merit.cache_info().currsize} trials: {best}", flush=True)


def tune(splits):
    @cache
    def ndcg(name, method):
        return measure(splits[name], method)["ndcg"].mean

    def gain(settings):
        """Return the gain over the default settings."""
        gains = (SAY[name] * ndcg(name, settings) / ndcg(name, TrackSettings()) for name in splits)
        return sum(gains) / sum(SAY[name] for name in splits)

    for name in splits:
        print_lines(f"{name}: validation NDCG@10")
        for peer in PEERS[name]:
            climb(peer, PEER_LADDERS[type(peer)], lambda each, name=name: ndcg(name, each))
    print_lines("Ours, on all together")
    climb(TrackSettings(), OUR_LADDERS, gain)


def compare(name, split):
    """Prints a table, and says whether the target is met."""
    methods = {"Liner Notes": TrackSettings(), "popularity": None}
    methods |= dict(zip(("implicit", "EASE"), PEERS[name], strict=True))
    measured = {label: measure(split, method) for label, method in methods.items()}
    ours, *rivals = (each["ndcg"] for each in measured.values())
    measured["ours, with no places for new artists"] = measure(split, TrackSettings(new_artists=0))
    measured["ours, trained on artists alone"] = without_track_plays(split)
    measured["ours, on songs alone"] = alone = on_songs_alone(split)
    leads = [None, *(paired_difference(ours, each["ndcg"]) for each in list(measured.values())[1:])]
    rows = [
        [
            label,
            *(interval_text(estimate(found[each]), each) for each in ("ndcg", "recall")),
            interval_text(lead, "ndcg", difference=True),
        ]
        for (label, found), lead in zip(measured.items(), leads, strict=True)
    ]
    print_lines("", f"{name}: {len(ours):,} lists, of {split.test.shape[1]:,} songs", "")
    print_table(["", "NDCG@10", "Recall@10", "our lead in NDCG"], rows)
    best = max(rivals, key=lambda rival: rival.mean)
    lead = interval_text(paired_difference(alone["ndcg"], best), "ndcg", difference=True)
    print_lines("", f"On songs alone, our lead over the best rival is {lead}")
    ratio = ours.mean / best.mean
    margin = paired_difference(ours, replace(best, values=TARGETS[name] * best.values))
    verdict = "met" if margin.low > 0 else "met, but not clearly" if margin.value > 0 else "MISSED"
    print_lines(
        f"With artists, {ratio:.2f} times the best rival. The target is {TARGETS[name]:.2f}: {verdict}"
    )
    sys.stdout.flush()
    return margin.value > 0


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SPLITS))
    parser.add_argument("--tune", action="store_true")
    options = parser.parse_args()
    names = options.names or list(SPLITS)
    if options.tune:
        tune({name: SPLITS[name]()[0] for name in names})
        return 0
    met = [compare(name, SPLITS[name]()[1]) for name in names]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
