"""Times every command and every route, on a small store and on a large one, the worst first.

    python -m benchmarks all_calls [STORE]

STORE is copied, and takes the place of the large one: slices of lfm2b-10k and of WFMU's plays. Each
store gets a member with plays, playlists, ratings and a library, who is the one asked about. It
fails at once on a command or a route that has no sample in `sample_calls`.

A floor is what Oxigraph alone takes for the same triples or the same query. A route that starts
a job is timed to its answer; the job's work is that of a command.
"""

import io
import re
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from benchmarks.commands import run
from benchmarks.datasets import lfm2b_table, wfmu_table, write_table
from benchmarks.speed.sample_calls import (
    AFTER_SERVING,
    AWAITED,
    BEFORE_SERVING,
    ONCE,
    QUERY,
    ROUTES,
    Scene,
    Visit,
    require_samples,
)
from benchmarks.speed.timing import seconds
from linernotes.cli.terminal import print_lines, print_table
from linernotes.kg.graphs import role_of
from linernotes.ontology.namespaces import PREFIXES
from linernotes.services.admin.status import graph_sizes, unnamed_size
from tests.processes import launched
from tests.support import Served, hetrec_files

BACKGROUND_ROWS, WFMU_ROWS = 40_000, 15_000
SAMPLED = 50_000
"""Triples on which the rates of reading and of loading are measured."""
REPEATS = 3


class Timing(NamedTuple):
    first: float
    again: float | None = None


def time_commands(scene, samples):
    return {
        name: Timing(
            run(name.partition(",")[0], *sample(scene), "--store", scene.cli.store).seconds
        )
        for name, sample in samples.items()
    }


def time_routes(scene):
    start = time.perf_counter()
    with Served(scene.cli, "--query-seconds", "600", start=launched) as operator:
        timings, visit = {"serve": Timing(time.perf_counter() - start)}, Visit(scene, operator)

        def ask(name):
            answer = ROUTES[name](visit)
            if not answer.ok:
                sys.exit(f"{name}: {answer.status_code} {re.sub('<[^>]*>', '', answer.text)}")
            visit.led_to[name] = answer.headers.get("Location")

        for name in ROUTES:
            repeats = REPEATS if name.startswith("GET") and name != ONCE else 0
            first, *later = (seconds(lambda: ask(name)) for _ in range(1 + repeats))  # noqa: B023
            timings[name] = Timing(first, statistics.median(later) if later else None)
            if name in AWAITED:
                operator.when_done(visit.led_to[name])
    return timings


def floors_in(scene):
    with scene.cli.read() as snapshot:
        sizes, facts = graph_sizes(snapshot), snapshot.fact_graphs()
        triples = sum(sizes.values()) + unnamed_size(snapshot)
        database = ox.Store.read_only(str(snapshot.folder / "graph"))
        sample = io.BytesIO()
        quads = islice(database.quads_for_pattern(None, None, None, facts[0]), SAMPLED)
        reading = seconds(lambda: ox.serialize(quads, sample, ox.RdfFormat.N_QUADS))
        query = seconds(lambda: list(database.query(QUERY, prefixes=PREFIXES, default_graph=facts)))
        scan = seconds(lambda: len(database))
    bare = ox.Store(scene.folder / "bare")
    loading = seconds(lambda: bare.bulk_load(sample.getvalue(), ox.RdfFormat.N_QUADS, lenient=True))
    share = triples / len(bare)
    results = sum(size for name, size in sizes.items() if role_of(name) == "results") / len(bare)
    queries = "query", *(name for name in ROUTES if "/sparql" in name or "/query" in name)
    return triples, {
        **dict.fromkeys(queries, query),
        **dict.fromkeys(("forget", "rebase"), loading * share),
        "train": loading * results,
        "check": scan,
        "GET /dump.nq.gz": reading * share,
    }


def measure(folder):
    with ExitStack() as stack:
        scene = Scene(folder, stack)
        mapping = [("artist", "iri"), (scene.iri(scene.artist), "http://dbpedia.org/resource/A")]
        write_table(folder / "mapping.csv", mapping)
        timings = time_commands(scene, BEFORE_SERVING)
        triples, floors = floors_in(scene)
        timings |= time_routes(scene) | time_commands(scene, AFTER_SERVING)
    return triples, timings, floors


def make_small(folder):
    (folder / "files").mkdir(parents=True)
    for name, content in hetrec_files().items():
        (folder / "files" / name).write_bytes(content)
    run("import", folder / "files", "--store", folder / "store")
    return folder


def make_large(folder):
    folder.mkdir()
    if sys.argv[1:]:
        shutil.copytree(sys.argv[1], folder / "store")
        return folder
    for name, rows, *options in (
        ("lfm2b.csv", lfm2b_table()[:BACKGROUND_ROWS], "--background"),
        ("wfmu.csv", wfmu_table()[:WFMU_ROWS]),
    ):
        run("import", write_table(folder / name, rows), *options, "--store", folder / "store")
    return folder


def main():
    require_samples()
    with tempfile.TemporaryDirectory() as scratch:
        few, small, _ = measure(make_small(Path(scratch, "small")))
        many, large, floors = measure(make_large(Path(scratch, "large")))
        demo = run("demo", "--no-serve", "--store", Path(scratch, "demo")).seconds
    start_up = run("--help").seconds

    def cell(value):
        return "" if value is None else f"{value:.3f}"

    print_lines(
        f"Seconds, on {few:,} triples and on {many:,}. demo: {demo:.1f}. --help: {start_up:.2f}."
    )
    for is_route in False, True:
        names = [name for name in large if (name in ROUTES) == is_route]
        names.sort(key=lambda name: floors.get(name, 0) - large[name].first)
        rows = [
            [name, *map(cell, (small[name].first, *large[name], floors.get(name)))]
            for name in names
        ]
        print_lines("")
        print_table(["route" if is_route else "command", "small", "large", "again", "floor"], rows)


if __name__ == "__main__":
    main()
