"""Kills a writer at random moments, and checks the store each time.

    python -m benchmarks.faults [KILLS [SEED]]

The writer does one kind of work again and again, and acknowledges each piece once it returns.
"""

import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from api.services import feedback
from api.services.ask_models import for_fan_of
from api.services.ingest import import_records
from api.services.runs import require_run
from api.services.settings import Settings, override
from api.services.stores import open_store
from api.services.train import train
from kg.formats.records import Album, Plays, Ref, Track
from kg.names import PLAYLISTS, Role, find
from kg.results.model import ListKind
from kg.store import draft
from queries.binder import bind

WORK = "import", "train", "rate", "publish"
ARTISTS, LISTENERS = 40, 12
SETTINGS = {"length": 3, "artists": {"factors": 16, "iterations": 3}}
LISTS = """
PREFIX ln: <https://w3id.org/linernotes#> PREFIX olo: <http://purl.org/ontology/olo/core#>
SELECT ?list ?run ?length (COUNT(?score) AS ?scored) WHERE {
  ?list a ln:ArtistRecommendations ; <http://www.w3.org/ns/prov#wasGeneratedBy> ?run ; olo:length ?length .
  OPTIONAL { ?list olo:slot ?slot . ?slot ln:score ?score }
} GROUP BY ?list ?run ?length"""


def plays(piece):
    """Every counter of the first listener, all with the same count: one import's mark."""
    return [
        Plays(Ref("listener 0"), Ref(f"artist {number}"), piece, "")
        for number in range(ARTISTS // 2)
    ]


def prepare(location):
    chance, store = random.Random(0), open_store(location)
    records = [Track(Ref("track"), (Ref("artist 0"),), Album(Ref("album"))), *plays(1)]
    for listener in range(1, LISTENERS):
        for artist in chance.sample(range(ARTISTS), 12):
            records.append(Plays(Ref(f"listener {listener}"), Ref(f"artist {artist}"), 5, ""))
    import_records(store, lambda report: records)
    train(store, override(Settings(), SETTINGS | {"seed": 1}))
    do(store, "rate", 1, None)


def do(store, work, piece, acknowledge):
    if work == "import":
        # Every other import takes the way of a large one, by bulk load.
        draft.SMALL = 10 if piece % 2 else 20_000
        import_records(store, lambda report: plays(piece))
    elif work == "rate":
        with store.read() as snapshot:
            listener, album = (
                find(snapshot, "listener 1", [Role.LISTENER]),
                find(snapshot, "album", PLAYLISTS),
            )
        values = dict.fromkeys(("overall", "lyrics"), Decimal(piece))
        feedback.rate(store, listener, album, values, (Decimal(0), Decimal(10**6)))
    else:

        def progress(message):
            if work == "publish" and message == "Publishing":
                acknowledge("publishing")

        train(store, override(Settings(), SETTINGS | {"seed": piece}), progress)


def write_until_killed(location, work, piece, pipe):
    store = open_store(location)
    while True:
        piece += 1
        do(store, work, piece, pipe.send)
        pipe.send(piece)


def marks(location):
    """The last piece of each kind of work that the store shows. Fails if one shows in part."""
    with open_store(location).read() as snapshot:
        listener = find(snapshot, "listener 0", [Role.LISTENER])
        counts = [row[2] for row in snapshot.select(bind("extract/plays-of", listener=[listener]))]
        assert len(counts) == ARTISTS // 2 and len(set(counts)) == 1, "part of an import shows"
        ((overall, lyrics),) = snapshot.answer(
            "SELECT ?a ?b { ?rating ln:overall ?a ; ln:lyrics ?b }"
        )
        assert overall == lyrics, "part of a rating shows"
        run, lists = require_run(snapshot), list(snapshot.select_results(LISTS))
        assert len(lists) == LISTENERS, "a list is missing"
        assert all(row[1:] == (run.iri(snapshot.base), 3, 3) for row in lists), (
            "part of a run shows"
        )
        assert for_fan_of(
            snapshot, [find(snapshot, "artist 1", [Role.ARTIST])], ListKind.ARTISTS, 3
        )
        return {"import": counts[0], "rate": int(overall.value), "train": run.seed}


def leftovers(location):
    """What the next writer leaves on the disk, beyond the current facts and generation."""
    with open_store(location).write("a check"):
        pass
    return len([*Path(location).glob("facts/*"), *Path(location).glob("generations/*")]) - 2


def interrupt(location, work, chance, how=signal.SIGKILL):
    """Returns whether the piece under way took effect, and whether it left files behind."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "recommender.items.solver"])
    before, kind = marks(location), "train" if work == "publish" else work
    ours, theirs = context.Pipe(duplex=False)
    writer = context.Process(target=write_until_killed, args=(location, work, before[kind], theirs))
    writer.start()
    theirs.close()
    # The first two messages are as far apart as the stage to be interrupted is long.

    heard, times = [], []
    for _ in range(3 if work == "publish" else 2):
        heard.append(ours.recv())
        times.append(time.monotonic())
    time.sleep(chance.uniform(0, 1.1 * (times[1] - times[0])))
    os.kill(writer.pid, how)
    writer.join()
    with suppress(EOFError):
        while True:
            heard.append(ours.recv())
    acknowledged = max(piece for piece in heard if isinstance(piece, int))
    untidy = len(list(Path(location).glob("*/[0-9]*"))) > 2
    after = marks(location)
    assert after[kind] in (acknowledged, acknowledged + 1), "an acknowledged write is lost"
    assert after | {kind: 0} == before | {kind: 0}, "an earlier write is lost"
    assert leftovers(location) == 0, "leftovers were not cleaned up"
    return after[kind] > acknowledged, untidy


def main(kills=200, seed=0):
    chance, outcomes = random.Random(seed), Counter()
    with tempfile.TemporaryDirectory() as folder:
        prepare(f"{folder}/store")
        for number in range(kills):
            landed, untidy = interrupt(f"{folder}/store", WORK[number % len(WORK)], chance)
            outcomes.update(landed=landed, untidy=untidy)
    print(
        f"{kills} kills, no fault. {outcomes['untidy']} left files that the next writer removed; "
        f"in {outcomes['landed']}, a write took effect before it was acknowledged."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
