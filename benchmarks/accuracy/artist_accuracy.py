"""Compares the default artist engine with tuned peers, on three real data sets.

    python -m benchmarks artist_accuracy [NAME...]

The blend is measured on the peers' input, play counts alone, and on HetRec also with tags and
friends. All settings are those that `artist_tuning` chose on validation splits.
Exits with 1 if the blend misses a target. Needs the `bench` extra.
"""

import sys

from benchmarks.accuracy.peers.artists import PEERS, Ease, Ials, Implicit, ItemKnn, ListenerKnn, Rp3
from benchmarks.accuracy.splits.artists import (
    DATA_SETS,
    with_binary_plays_and_friends,
    with_counts_alone,
    with_taggings,
)
from linernotes.cli.terminal import print_lines, print_table
from linernotes.recommender.evaluation.artists import measure_engine, measure_scores
from linernotes.recommender.evaluation.intervals import estimate, paired_difference
from linernotes.recommender.items.settings import ArtistSettings
from linernotes.recommender.parallel.threads import single_blas_thread
from linernotes.views.evaluation.tables import interval_text

TARGET_NDCG = 0.295
"""On HetRec."""
SOCIAL_LGN = {"ndcg": 0.2566, "recall": 0.2026, "precision": 0.1972}
"""Its published figures on HetRec's split. They are quoted second-hand, and were not run here."""
LENGTH, SEED = 10, 0
TAG_SHARES = 0.01, 0.05, 0.2, 1.0
BY_SCORE = ArtistSettings(facet_places=0.0)
"""The peers' lists go by score, while the blend's defaults give some places to facets."""
TUNED = {
    "hetrec": (
        Ease(regularisation=87.0, weighting="logarithm"),
        Rp3(normalised=True, neighbours=1000, weighting="likings", alpha=1.0, beta=0.1),
        ItemKnn(neighbours=1600, weighting="likings", shrinkage=5.1, asymmetry=1.4),
        ListenerKnn(neighbours=43, weighting="logarithm", shrinkage=10.0, asymmetry=0.87),
        Ials(
            regularisation=9.2,
            weighting="likings",
            empty_weight=0.051,
            growth=0.926,
            iterations=16,
            factors=128,
        ),
        Implicit(
            regularisation=4.0, weighting="likings", confidence=20.0, iterations=16, factors=256
        ),
    ),
    "lfm2b": (
        Ease(regularisation=164.0, weighting="ones"),
        Rp3(normalised=True, neighbours=1000, weighting="likings", alpha=0.5, beta=0.025),
        ItemKnn(neighbours=3200, weighting="ones", shrinkage=14.0, asymmetry=1.15),
        ListenerKnn(neighbours=100, weighting="ones", shrinkage=7.0, asymmetry=1.0),
        Ials(
            regularisation=6.96,
            weighting="ones",
            empty_weight=0.047,
            growth=0.0638,
            iterations=16,
            factors=128,
        ),
        Implicit(regularisation=8.0, weighting="ones", confidence=16.4, iterations=32, factors=512),
    ),
    "wfmu": (
        Ease(regularisation=657.0, weighting="logarithm"),
        ListenerKnn(neighbours=71, weighting="ones", shrinkage=10.0, asymmetry=1.43),
        Ials(
            regularisation=32.0,
            weighting="likings",
            empty_weight=0.087,
            growth=0.144,
            iterations=16,
            factors=64,
        ),
        Implicit(
            regularisation=16.0, weighting="likings", confidence=46.0, iterations=16, factors=64
        ),
    ),
}


def measure(split, method):
    if isinstance(method, ArtistSettings):
        return measure_engine(split, method, LENGTH, SEED)["all"]
    with single_blas_thread():
        return measure_scores(split, method.scorer(split), LENGTH, SEED)["all"]


def show(title, measured, last, differences):
    names = "ndcg", "recall", "percentile_rank"
    rows = [
        [
            label,
            *(interval_text(estimate(found[each]), each) for each in names),
            interval_text(differences.get(label), "ndcg", difference=True),
        ]
        for label, found in measured.items()
    ]
    print_lines("", title, "")
    print_table(["", "NDCG@10", "recall@10", "percentile rank", last], rows)
    sys.stdout.flush()


def show_leads(title, ours, others):
    """Print the blend beside the others, and return its paired lead in NDCG over each."""
    leads = {label: paired_difference(ours["ndcg"], each["ndcg"]) for label, each in others.items()}
    show(title, {"blend": ours} | others, "the blend's lead in NDCG", leads)
    return leads


def on_counts_alone(name, split, peers):
    """Return whether the blend leads every peer when it has only their input."""
    counts = with_counts_alone(split)
    ours = measure(counts, ArtistSettings())
    simpler = {each: measure(counts, ArtistSettings(engine=each)) for each in ("mf", "popularity")}
    by_score = {"blend, by score alone": measure(counts, BY_SCORE)}
    title = f"{name}, on play counts alone: {len(ours['ndcg']):,} listeners"
    leads = show_leads(title, ours, peers | by_score | simpler)
    return all(leads[label].value > 0 for label in peers)


def with_tags_and_friends(split, peers):
    """Return the blend's NDCG on all of HetRec's data, most of which the peers cannot read."""
    ours = measure(split, ArtistSettings())
    simpler = {
        "blend, by score alone": measure(split, BY_SCORE),
        "wtmf, with tags": measure(split, ArtistSettings(engine="wtmf")),
    }
    show_leads("The blend with tags and friends, and the peers without", ours, peers | simpler)
    return ours["ndcg"].mean


def across_seeds(split):
    """Print how much the random initial factors move the blend's NDCG on counts alone."""
    counts = with_counts_alone(split)
    found = [measure_engine(counts, ArtistSettings(), LENGTH, seed)["all"] for seed in range(5)]
    figures = ", ".join(f"{each['ndcg'].mean:.4f}" for each in found)
    print_lines("", f"The blend on counts alone, with five seeds: {figures}")


def beside_social_lgn(split):
    """Print the blend's figures on SocialLGN's inputs. Published means cannot be paired."""
    ours = measure(with_binary_plays_and_friends(split), ArtistSettings())
    rows = [
        ["blend", *(interval_text(estimate(ours[each]), each) for each in SOCIAL_LGN)],
        ["SocialLGN, as published", *map(str, SOCIAL_LGN.values())],
    ]
    print_lines("", "On binary plays and friends", "")
    print_table(["", "NDCG@10", "recall@10", "precision@10"], rows)


def tags_never_harm(split):
    none = measure(with_taggings(split, 0), ArtistSettings())
    some = {
        f"{share:.0%}": measure(with_taggings(split, share), ArtistSettings())
        for share in TAG_SHARES
    }
    gains = {label: paired_difference(each["ndcg"], none["ndcg"]) for label, each in some.items()}
    show("The blend with a share of the taggings", {"none": none} | some, "gain in NDCG", gains)
    return all(gain.high > 0 for gain in gains.values())


def main():
    targets = {}
    for name in sys.argv[1:] or DATA_SETS:
        _, test = DATA_SETS[name]()
        peers = {PEERS[type(peer)]: measure(test, peer) for peer in TUNED[name]}
        targets[f"A lead over every peer on {name}'s counts"] = on_counts_alone(name, test, peers)
        if name == "hetrec":
            across_seeds(test)
            ndcg = with_tags_and_friends(test, peers)
            beside_social_lgn(test)
            targets[f"NDCG@10 of {TARGET_NDCG} on hetrec"] = ndcg >= TARGET_NDCG
            targets["No share of the taggings is clearly worse than none"] = tags_never_harm(test)
    print_lines("", *(f"{target}: {'met' if met else 'MISSED'}" for target, met in targets.items()))
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
