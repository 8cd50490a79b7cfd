"""Our ALS against implicit's and irspack's, on the shape of Vall et al.'s data.

Run it with OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE unset: they slow every contender's BLAS.
The data are simulated, which is enough for speed, and no accuracy is read from them.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from recommender.items.settings import ArtistSettings
from recommender.items.solver import Term, factorise
from recommender.threads import cores

LISTENERS, ARTISTS, ENTRIES = 2_902, 71_223, 794_000
ITERATIONS, ROUNDS = 10, 5
ALPHA, LAMBDA = 2.5, 60.0


def simulated_weights():
    """Popularity follows a power law, so that most artists have one or two listeners."""
    chance = np.random.default_rng(0)
    activity = np.minimum(chance.lognormal(0, 1, LISTENERS), 14)
    fame = (np.arange(ARTISTS) + 250.0) ** -1.55
    scene_of_artist, scene_of_listener = (
        chance.integers(0, 20, ARTISTS),
        chance.integers(0, 20, LISTENERS),
    )
    artists = np.concatenate(
        [np.arange(ARTISTS), chance.choice(ARTISTS, 2 * ENTRIES, p=fame / fame.sum())]
    )
    listeners = chance.choice(LISTENERS, len(artists), p=activity / activity.sum())
    for scene in range(20):
        odds = activity * (scene_of_listener == scene)
        loyal = (scene_of_artist[artists] == scene) & (chance.random(len(artists)) < 0.5)
        listeners[loyal] = chance.choice(LISTENERS, loyal.sum(), p=odds / odds.sum())
    kept = np.sort(np.unique(listeners * ARTISTS + artists, return_index=True)[1])[:ENTRIES]
    plays = np.ceil(chance.lognormal(1.8, 1.5, ENTRIES))
    cells = listeners[kept], chance.permutation(ARTISTS)[artists[kept]]
    return sparse.csr_array((1 + ALPHA * np.log1p(plays), cells), shape=(LISTENERS, ARTISTS))


def loss(weights, listeners, artists):
    """Eq. 3 of Vall et al., in float64, worked out in the same way for every contender."""
    p, q, cells = np.asarray(listeners, float), np.asarray(artists, float), weights.tocoo()
    fitted = np.concatenate(
        [
            np.einsum("ij,ij->i", p[rows], q[columns])
            for rows, columns in zip(
                np.array_split(cells.row, 20), np.array_split(cells.col, 20), strict=True
            )
        ]
    )
    observed = (cells.data * (1 - fitted) ** 2 - fitted**2).sum()
    return observed + ((p.T @ p) * (q.T @ q)).sum() + LAMBDA * ((p**2).sum() + (q**2).sum())


def ours(weights, width):
    terms = [Term(0, 1, 1.0, weights, np.ones(weights.nnz))]
    return factorise(weights.shape, terms, width, LAMBDA, ITERATIONS, ArtistSettings().steps, 0)


def with_implicit(weights, width):
    from implicit.cpu.als import AlternatingLeastSquares

    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(
            factors=width,
            regularization=LAMBDA,
            iterations=ITERATIONS,
            num_threads=cores(),
            random_state=0,
        )
        model.fit(weights, show_progress=False)
    return model.user_factors, model.item_factors


def with_irspack(extra_weights, width):
    from irspack import IALSRecommender

    model = IALSRecommender(
        extra_weights,
        n_components=width,
        alpha0=1.0,
        reg=LAMBDA,
        nu=0,
        loss_type="ORIGINAL",
        train_epochs=ITERATIONS,
        n_threads=cores(),
    ).learn()
    return model.get_user_embedding(), model.get_item_embedding()


def first_call_seconds(cache):
    """Of a tiny fit in a new process, which compiles the kernel unless the cache holds it."""
    script = (
        "import time, numpy, scipy.sparse as s; from recommender.items.solver import *;"
        "start = time.perf_counter();"
        "terms = [Term(0, 1, 1., s.csr_array(numpy.ones((9, 9))), numpy.ones(81))];"
        "factorise([9, 9], terms, 64, 1, 1, 1, 0);"
        "print(time.perf_counter() - start)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    return float(subprocess.check_output([sys.executable, "-c", script], env=environment))


def race(weights, width):
    """Each contender gets the matrix in the form that it wants, and they take turns."""
    single = sparse.csr_matrix(weights, dtype=np.float32)
    single.indices, single.indptr = single.indices.astype(np.int32), single.indptr.astype(np.int32)
    extra = single.copy()
    extra.data -= 1
    runs = {
        "ours": (ours, weights),
        "implicit": (with_implicit, single),
        "irspack": (with_irspack, extra),
    }
    ours(weights[:50], width)
    seconds, losses = {name: [] for name in runs}, {}
    for _ in range(ROUNDS):
        for name, (fit, matrix) in runs.items():
            start = time.perf_counter()
            factors = fit(matrix, width)
            seconds[name].append(time.perf_counter() - start)
            losses[name] = losses.get(name) or loss(weights, *factors)
    median = {name: statistics.median(times) for name, times in seconds.items()}
    for name in runs:
        print(f"D = {width}, {name}: {median[name]:.2f} s, loss {losses[name]:,.0f}")
    return {
        "vs_implicit": round(median["implicit"] / median["ours"], 2),
        "vs_irspack": round(median["irspack"] / median["ours"], 2),
        "loss_ratio": round(losses["ours"] / min(losses["implicit"], losses["irspack"]), 4),
    }


def main():
    with tempfile.TemporaryDirectory() as cache:
        compiling, cached = first_call_seconds(cache), first_call_seconds(cache)
    print(f"First call: {compiling:.1f} s when it compiles, {cached:.1f} s from the cache")
    weights = simulated_weights()
    print(f"{weights.shape}, {weights.nnz:,} entries, {ITERATIONS} iterations, {cores()} threads")
    print("D = 128:", json.dumps(race(weights, 128)))
    print(json.dumps(race(weights, 64)))


if __name__ == "__main__":
    main()
