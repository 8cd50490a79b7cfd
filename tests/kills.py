"""Kills a writer at a random moment, and checks the store. The tests and a benchmark share it.

The writer does one kind of work again and again. Each piece leaves a label in the store or takes
one away, and the writer says which before it starts and once it has returned.
"""

import os
import random
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

from linernotes.kg.formats.records import Clock, Listen, Plays, Ref, track_of
from linernotes.kg.identity import HERE, listener_iri
from linernotes.kg.store.disk import draft
from linernotes.outcomes.runs import require_run
from linernotes.services.accounts.forget import forget
from linernotes.services.accounts.issue_tokens import listener_token
from linernotes.services.accounts.tokens import Tokens
from linernotes.services.admin import log_history
from linernotes.services.admin.rebase import rebase
from linernotes.services.importing.import_files import import_records
from linernotes.services.listening import feedback
from linernotes.services.listening.scrobble import sender, submit
from linernotes.services.models.settings import Settings, override
from linernotes.services.stores import open_store
from linernotes.services.training.apply_log import catch_up
from linernotes.services.training.train import train
from tests.processes import FORKS
from tests.support import Cli

WORK = "import", "listen", "feedback", "train", "publish", "undo", "forget", "rebase"
ARTISTS, LISTENERS = 40, 12
SETTINGS = {"length": 3, "artists": {"factors": 16, "iterations": 3}}
LISTS = """SELECT ?list ?run ?length (COUNT(?score) AS ?scored) {
  ?list a ln:ArtistRecommendations ; prov:wasGeneratedBy ?run ; olo:length ?length .
  OPTIONAL { ?list olo:slot/ln:score ?score }
} GROUP BY ?list ?run ?length"""


def plays(piece):
    """Every counter of the first listener, all with the same count."""
    return [Plays(Ref("listener 0"), Ref(f"artist {n}"), piece, "") for n in range(ARTISTS // 2)]


def prepare(location):
    chance, store, records = random.Random(0), open_store(location), plays(1)
    for listener in range(1, LISTENERS):
        for artist in chance.sample(range(ARTISTS), 12):
            records.append(Plays(Ref(f"listener {listener}"), Ref(f"artist {artist}"), 5, ""))
    import_records(store, lambda report: records)
    train(store, override(Settings(), SETTINGS))


def do(store, work, piece, tell):
    """`tell` takes "start" when the stage to be interrupted begins, or a label and its state."""
    mark, cli = f"{work}{piece}x", Cli(store.location)
    marked = [Plays(Ref("listener 3"), Ref(mark), 1, "")]
    if work == "import":
        # Every other import takes the way of a large one, by bulk load.
        draft.SMALL = 10 if piece % 2 else 20_000
        tell("start")
        import_records(store, lambda report: plays(piece) + marked)
        tell((mark, True))
    elif work == "listen":
        token = Tokens(store.folder).issue(listener_iri(HERE, Ref("listener 2")), HERE)
        listen = Listen(
            sender(store, token), track_of(mark, "artist 1"), None, Clock.START_SECOND, 0
        )
        tell("start")
        submit(store, token, [listen])
        tell((mark, True))
        catch_up(store)
    elif work == "feedback":
        # A facet may have the same label as the artist.
        (artist,) = cli.column('SELECT ?x { ?x a mo:MusicArtist ; rdfs:label "artist 1" }')
        listener = cli.iri("listener 1")
        tell("start")
        feedback.tag(store, listener, artist, mark)
        tell((mark, True))
    elif work == "undo":
        entry = import_records(store, lambda report: marked).entry
        tell("start")
        log_history.undo(store, entry)
        tell((mark, False))
    elif work == "forget":
        token = listener_token(store, mark, new=True)[0]
        listen = Listen(
            sender(store, token), track_of(mark, "artist 1"), None, Clock.START_SECOND, 0
        )
        submit(store, token, [listen])
        tell(("token", (mark, token)))
        tell("start")
        forget(store, mark)
        tell((mark, False))
    elif work == "rebase":
        tell("start")
        rebase(store, f"https://example.org/{piece}/")
        tell(("base", piece))
    else:
        stage = "Publishing" if work == "publish" else "Reading the graph"
        settings = override(Settings(), SETTINGS | {"seed": piece})
        train(store, settings, lambda message: message == stage and tell("start"))
        tell(("seed", piece))
    tell("end")


def write_until_killed(location, work, piece, pipe):
    store = open_store(location)
    while True:
        piece += 1
        do(store, work, piece, pipe.send)


def migrate_until_killed(location, work, piece, pipe):
    """`location` is a folder with a store of an older format, `old`, of which copies are opened."""
    while True:
        copy = shutil.copytree(Path(location, "old"), Path(location, f"copy{(piece := piece + 1)}"))
        pipe.send(("copy", str(copy)))
        pipe.send("start")
        open_store(str(copy)).pointer()
        pipe.send("end")


def _killed(target, location, work, first, chance, how):
    """What the writer said. It is killed somewhere in its second piece."""
    ours, theirs = FORKS.Pipe(duplex=False)
    writer = FORKS.Process(target=target, args=(location, work, first, theirs))
    writer.start()
    theirs.close()
    heard, times = [], []
    while len(times) < 3:
        heard.append(ours.recv())
        if heard[-1] in ("start", "end"):
            times.append(time.monotonic())
    time.sleep(chance.uniform(0, 1.1 * (times[1] - times[0])))
    os.kill(writer.pid, how)
    writer.join()
    with suppress(EOFError):
        while True:
            heard.append(ours.recv())
    return [each for each in heard if isinstance(each, tuple)]


def leftovers(location):
    """What the next writer leaves on the disk, beyond the current ledger and generation."""
    open_store(location).repair()
    return (
        len([*Path(location).glob("ledgers/*.sqlite"), *Path(location).glob("generations/*")]) - 2
    )


class Trial:
    """One store through many kills, with all that has been acknowledged so far."""

    def __init__(self, location):
        self.cli, self.known, self.kills = Cli(location), {}, 0
        prepare(location)

    def interrupt(self, work, chance, how=signal.SIGKILL):
        self.kills += 1
        location = self.cli.store
        self.known.update(
            _killed(write_until_killed, location, work, 100 * self.kills, chance, how)
        )
        self.check()
        assert leftovers(location) == 0, "leftovers were not cleaned up"

    def check(self):
        cli, known = self.cli, dict(self.known)
        labels = set(cli.column("SELECT ?label { [] a [] ; rdfs:label ?label }"))
        with cli.read() as snapshot:
            run, base = require_run(snapshot), snapshot.base
        assert run.seed >= known.pop("seed", 0), "a training is lost"
        if moved := known.pop("base", 0):
            assert int(base.split("/")[3]) >= moved, "a move is lost"
        if token := known.pop("token", None):
            has_token = sender(open_store(cli.store), token[1]) is not None
            assert has_token == (token[0] in labels), "half a removal shows"
            assert has_token or token[0].encode() not in self._bytes(), "a removal left bytes"
        assert {mark: mark in labels for mark in known} == known, "an acknowledged write is lost"

        counts = list(cli.plays("listener 0").values())
        assert len(counts) == ARTISTS // 2 and len(set(counts)) == 1, "part of an import shows"
        lists = cli.select(LISTS)
        assert len(lists) >= LISTENERS, "a list is missing"
        assert all(row[1:] == (run.iri(base), row[2], row[2]) for row in lists), (
            "part of a run shows"
        )
        assert cli.names("recommend", "--like", "artist 1")
        copy = Path(cli.store).with_name("rebuilt")
        shutil.rmtree(copy, ignore_errors=True)
        differing = sorted(cli.graph() ^ cli.rebuilt(copy).graph())
        assert not differing, f"the graph is not what the log says: {differing[:20]}"

    def _bytes(self):
        open_store(self.cli.store).repair()
        return self.cli.every_byte()


def interrupt_migration(folder, chance):
    """A copy of the store in `folder/old`, whose migration was killed."""
    for copy in Path(folder).glob("copy*"):
        shutil.rmtree(copy)
    heard = _killed(migrate_until_killed, str(folder), "", 0, chance, signal.SIGKILL)
    return Cli(Path(heard[-1][1]))
