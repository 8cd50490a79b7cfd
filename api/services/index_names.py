"""Indexes names ahead of time, so that the next question does not wait for it."""

import time
from contextlib import suppress

from api.services.progress import Progress
from api.services.runs import has_run
from kg.errors import UserError
from kg.names.keeping import name_index
from kg.store.embedded import Store

PAUSE = 5
"""Seconds."""


def index_names(store: Store, progress: Progress) -> None:
    """After a long write. Before the first training there is no list to ask for by a name."""
    if store.exists():
        with store.read_at_once() as snapshot:
            if has_run(snapshot.models):
                progress("Indexing names")
                name_index(snapshot)


def keep_names_indexed(store: Store) -> None:
    """For a server's whole life, so that a search after a quiet week has little to catch up on."""
    indexed = None
    while True:
        time.sleep(PAUSE)
        with suppress(UserError, OSError):
            if store.pointer() != indexed:
                with store.read_at_once() as snapshot:
                    name_index(snapshot).load()
                    indexed = snapshot.state
