"""Finding a name among Every Noise's artists: in a server, after a listen, and in one command."""

import csv
import random
import statistics
import tempfile
import time
from pathlib import Path

from api.services.stores import open_store
from api.views.pages import search_page
from benchmarks.support import data, run
from kg.errors import UnclearNameError
from kg.names import Role
from kg.names.finder import match
from kg.names.keeping import name_index
from tests.support import Cli
from tests.typing_slips import everynoise_names, slip

ASKED, LISTENS = 200, 20


def found(snapshot, text):
    try:
        return match(snapshot, text, [Role.ARTIST])
    except UnclearNameError as error:
        return error


def searched(snapshot, text):
    return search_page(snapshot, text, None, 1)


def timed(ask, snapshot, text):
    wall, cpu = time.perf_counter(), time.process_time()
    ask(snapshot, text)
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def report(what, times):
    wall, cpu = (
        f"median {statistics.median(each):5.1f}, 95% {statistics.quantiles(each, n=20, method='inclusive')[-1]:5.1f}"
        for each in zip(*times, strict=True)
    )
    print(f"{what:<32} ms: {wall}; of CPU: {cpu}", flush=True)


def in_a_server(location, names, chance):
    store, asked = open_store(str(location)), chance.sample(names, ASKED)
    with store.read() as snapshot:
        name_index(snapshot).load()
        for what, ask, texts in (
            ("Exact", found, asked),
            ("In capitals", found, [name.upper() for name in asked]),
            ("One slip", found, [slip(name, chance) for name in asked]),
            ("Unknown", found, [name[::-1] for name in asked]),
            ("Search for a word", searched, [name.split()[0] for name in asked]),
            ("Search with a slip", searched, [slip(name, chance) for name in asked]),
            ("Search for one letter", searched, list("etaoinshrdlu")),
        ):
            report(what, [timed(ask, snapshot, text) for text in texts])
    times = []
    for number, name in enumerate(asked[:LISTENS]):
        Cli(location).scrobble("someone", (f"{name} Revival Band", "Song", 600 * number))
        with store.read() as snapshot:
            times.append(timed(found, snapshot, f"{name} Revivl Band"))
    report("A new name, after its listen", times)


def main():
    names, chance = everynoise_names(data("everynoise")), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        store, plays = Path(folder, "store"), Path(folder, "plays.csv")
        with plays.open("w", encoding="utf-8", newline="") as file:
            rows = [(f"u{number % 2000}", name, 3) for number, name in enumerate(names)]
            csv.writer(file).writerows([("user", "artist", "plays"), *rows])
        run("import", plays, "--store", store)
        trained = run("train", "--engine", "popularity", "--store", store)
        print(f"{len(names):,} names, indexed in {trained.steps['Indexing names']:.1f} s")
        for name in "Portishead", "Portishaed":
            command = "recommend", "--like", name, "--store", store
            print(f"recommend --like {name}: {min(run(*command).seconds for _ in range(3)):.2f} s")
        in_a_server(store, names, chance)


if __name__ == "__main__":
    main()
