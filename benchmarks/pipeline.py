"""The main job on HetRec, step by step, and with `--tenfold` on ten times the data."""

import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pyoxigraph as ox

from benchmarks.support import data, run

OFFSET = 100_000


def bare_load(file, folder, graph):
    start = time.perf_counter()
    store = ox.Store(folder)
    store.bulk_load(path=file, to_graph=graph)
    store.flush()
    return time.perf_counter() - start


def tenfold(source, target):
    """Ten copies of the listeners. Artists with one or two listeners are copied too; the others
    are shared, as the famous are when a service grows."""

    def table(name):
        header, *rows = (source / name).read_bytes().decode("latin-1").replace("\r", "").split("\n")
        return header, [row.split("\t") for row in rows if row]

    audience = Counter(row[1] for row in table("user_artists.dat")[1])

    def listener(id, copy):
        return str(int(id) + copy * OFFSET)

    def artist(id, copy):
        return id if audience[id] > 2 else listener(id, copy)

    copiers = {
        "artists.dat": lambda row, n: [
            artist(row[0], n),
            f"{row[1]} {n}" if n and audience[row[0]] <= 2 else row[1],
            *row[2:],
        ],
        "tags.dat": lambda row, n: row,
        "user_artists.dat": lambda row, n: [listener(row[0], n), artist(row[1], n), *row[2:]],
        "user_taggedartists.dat": lambda row, n: [listener(row[0], n), artist(row[1], n), *row[2:]],
        "user_friends.dat": lambda row, n: [listener(id, n) for id in row],
    }
    target.mkdir()
    for name, copier in copiers.items():
        header, rows = table(name)
        lines = dict.fromkeys("\t".join(copier(row, copy)) for copy in range(10) for row in rows)
        (target / name).write_bytes("\n".join([header, *lines]).encode("latin-1"))
    return target


def main_job(source, store):
    imported = run("import", source, "--store", store)
    print(f"import: {imported}", flush=True)
    trained = run("train", "--store", store)
    print(f"train: {trained}\n{trained.output}", end="", flush=True)
    return imported, trained


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, source = Path(scratch), data("hetrec2011-lastfm-2k")
        imported, trained = main_job(source, folder / "store")
        if "--tenfold" in sys.argv:
            larger = main_job(tenfold(source, folder / "tenfold"), folder / "larger")
            ratio = sum(each.seconds for each in larger) / (imported.seconds + trained.seconds)
            print(f"Ten times the data takes {ratio:.1f} times as long")
            return
        run("export", folder / "facts.nt", "--store", folder / "store")
        for number, (name, graph) in enumerate(
            {"a named": ox.NamedNode("urn:g"), "the default": ox.DefaultGraph()}.items()
        ):
            bare = bare_load(folder / "facts.nt", folder / f"bare{number}", graph)
            print(
                f"import takes {imported.seconds / bare:.2f} times a bare bulk_load into {name} graph ({bare:.1f} s)"
            )
        for command in (
            ["recommend", "2"],
            ["recommend", "--like", "Björk", "Portishead"],
            ["--help"],
        ):
            store = [] if command == ["--help"] else ["--store", folder / "store"]
            print(
                *command,
                f"{statistics.median(run(*command, *store).seconds for _ in range(5)):.2f} s",
            )


if __name__ == "__main__":
    main()
