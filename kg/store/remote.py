"""A store on a SPARQL server, worked on through a local copy.

The server holds the truth: facts, results and models. Queries run on the copy, so every server
gives the same recommendations whatever its dialect or its caps, and no query sent to our
endpoint can reach the server's other graphs.
"""

import base64
import re
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import chain
from pathlib import Path

import pyoxigraph as ox

from kg.errors import BusyError, RemoteError, UserError
from kg.identity import digest
from kg.store.draft import Changes, EmbeddedDraft
from kg.store.embedded import EmbeddedSnapshot, EmbeddedStore
from kg.store.folder import Pointer
from kg.store.interface import Graphs
from kg.store.lookups import grouped
from kg.store.remote_graphs import RemoteGraphs
from kg.store.remote_state import RemoteDataset, State
from ontology.namespaces import IRI, LN
from queries.binder import substitute

FRESH_SECONDS = 2
"""How long a reader trusts the copy before it asks the server again."""
_PART_BYTES = 150_000
_PART = re.compile(r"urn:linernotes:file:(\w[\w.]*):(\d+)")


def _roles(base: str) -> dict[str, str]:
    graphs = Graphs(base)
    return {graphs.facts: "facts", graphs.ontology: "ontology", graphs.results: "results"}


def _lines(triples: Iterable[ox.Triple]) -> Iterator[str]:
    return (f"{triple} .\n" for triple in triples)


def _model_lines(folder: Path) -> Iterator[str]:
    for file in sorted(folder.iterdir()):
        data = file.read_bytes()
        for start in range(0, len(data), _PART_BYTES):
            text = base64.b64encode(data[start : start + _PART_BYTES]).decode()
            yield f'<urn:linernotes:file:{file.name}:{start}> <{LN.bytes}> "{text}" .\n'


def _write_models(triples: Iterable[ox.Triple], folder: Path) -> None:
    for triple in triples:
        part = _PART.fullmatch(str(triple.subject)[1:-1])
        if part and isinstance(triple.object, ox.Literal):
            (folder / part[1]).touch()
            with (folder / part[1]).open("r+b") as file:
                file.seek(int(part[2]))
                file.write(base64.b64decode(triple.object.value))


class RemoteStore(EmbeddedStore):
    def __init__(self, address: str, copies: Path, notify: Callable[[str], None]) -> None:
        """The address may end in #NAME, for one of several data sets on a server."""
        endpoint, _, name = address.partition("#")
        self._remote = RemoteDataset(RemoteGraphs(endpoint, notify), name or "default")
        if not re.fullmatch(r"[\w-]*", name, re.ASCII):
            raise UserError(
                "A data set's name, after #, may hold only letters, digits and hyphens."
            )
        super().__init__(copies / digest(endpoint, name or "default"), notify)
        self.location = endpoint.partition("?")[0] + f"#{name}" * bool(name)
        self._state: State | None = None
        self._checked: float | None = None
        self._checking = threading.Lock()

    def exists(self) -> bool:
        return self._remote.state() is not None

    def require(self) -> None:
        with self.read() as snapshot:
            ours = next(
                snapshot.select(substitute("remote/fingerprint", graph=Graphs(snapshot.base).facts))
            )
        with self._folder.lock("a download", 3600, self._notify):
            if state := self._catch_up():
                (theirs,) = self._remote.server.select(
                    "fingerprint", graph=IRI(state.graphs["facts"])
                )
                if [Decimal(theirs[key]) for key in ("triples", "lengths", "numbers")] != list(
                    ours
                ):
                    self._download(state)

    @contextmanager
    def read(self) -> Iterator[EmbeddedSnapshot]:
        if self._checked is None:
            self._check(patience=3600)
        elif time.monotonic() - self._checked > FRESH_SECONDS and self._checking.acquire(
            blocking=False
        ):
            # A running server goes on with its copy while the remote is away or being written.
            try:
                with suppress(RemoteError, BusyError):
                    self._check(patience=0)
            finally:
                self._checked = time.monotonic()
                self._checking.release()
        with super().read() as snapshot:
            yield snapshot

    def _check(self, patience: float) -> None:
        state = self._remote.state()
        if state is None:
            raise RemoteError(
                f"There is no store at {self.location}. Make one with `linernotes import PATH`."
            )
        if not self._holds(state):
            with self._folder.lock("a download", patience, self._notify):
                self._catch_up()
        self._checked = time.monotonic()

    def _holds(self, state: State) -> bool:
        pointer = self._folder.pointer()
        return (
            pointer is not None
            and pointer.mirrors == state.id
            and self._folder.generation(pointer.generation).exists()
        )

    def _catch_up(self) -> State | None:
        """Under the lock, make the copy that of the server's current state."""
        state = self._remote.state()
        if state and state.pending:
            state = self._remote.finish(state)
        if state and not self._holds(state):
            self._download(state)
        elif state is None and self._folder.pointer():
            raise UserError(
                f"{self.location} no longer holds the store. Export what is needed from its copy "
                f"(--store {self.folder}), then delete that folder."
            )
        return state

    def _download(self, state: State) -> None:
        def triples(role: str) -> Iterable[ox.Triple]:
            return (
                self._remote.server.download(state.graphs[role], state.base)
                if role in state.graphs
                else ()
            )

        def confirm(folder: Path, pointer: Pointer, changes: Changes) -> str:
            if self._remote.state() != state:
                raise RemoteError("The remote store changed during the download. Run this again.")
            return state.id

        imported = (
            f"{triple} <{name}> .\n"
            for name in state.graphs
            if ":" in name
            for triple in triples(name)
        )
        self._folder.sweep()
        draft = EmbeddedDraft(self._folder, confirm)
        try:
            draft.restore(state.base, state.revision, chain(_lines(triples("facts")), imported))
            _write_models(triples("models"), draft.new_models())
            draft.publish(_lines(triples("results")))
        finally:
            draft.close()
            self._folder.sweep()

    def _rebuild_generation(self, lost: Pointer) -> None:
        self._check(patience=3600)

    def _draft(self) -> EmbeddedDraft:
        self._state = self._catch_up()
        return EmbeddedDraft(self._folder, self._push)

    def _push(self, folder: Path, pointer: Pointer, changes: Changes) -> str:
        old, remote, roles = self._state, self._remote, _roles(pointer.base)
        database = ox.Store.read_only(str(folder / "graph"))
        anew = old is None or changes.everything
        graphs = dict(old.graphs) if old and not anew else {}
        new = State(
            pointer.base,
            pointer.revision,
            old.number + 1 if old else 1,
            secrets.token_hex(8),
            graphs,
        )
        present = {graph.value for graph in database.named_graphs()} | roles.keys()
        replaced = {
            name
            for name in present
            if name in changes.replaced or roles.get(name, name) not in graphs
        }
        for name in sorted(replaced):
            quads = database.quads_for_pattern(None, None, None, ox.NamedNode(name))
            graphs[roles.get(name, name)] = remote.stage(
                new, roles.get(name, "imported"), _lines(quad.triple for quad in quads)
            )
        touched = grouped(
            (("add" if quad in database else "remove", name), f"{quad.triple} .\n")
            for quad in (() if anew else chain.from_iterable(changes.touched))
            if (name := str(quad.graph_name)[1:-1]) not in replaced
        )
        for (action, name), lines in sorted(touched.items(), reverse=True):
            new.pending.append(
                [action, remote.stage(new, action, lines), graphs[roles.get(name, name)]]
            )
        if anew or changes.models:
            graphs["models"] = remote.stage(new, "models", _model_lines(folder / "models"))
        remote.commit(old, new)
        try:
            remote.finish(new)
        except RemoteError as error:
            self._notify(f"Saved, but the next write must tidy the server up ({error})")
        return new.id
