"""Draws members' weekly mixes before they ask, so that no page waits for one."""

import time
from contextlib import suppress

from api.services.find import Finder
from api.services.mixes import mix, this_week
from api.services.recipe import Select, recipe_of
from api.services.runs import last_run
from kg.errors import UserError
from kg.sharing import Sharing
from kg.store.embedded import Store
from kg.store.libraries import Libraries
from ontology.namespaces import LN

PAUSE = 5
"""Seconds between looks for a new week or a new run."""
REST = 2
"""After each mix, as a multiple of its time. Requests come first."""


def draw_ahead(store: Store, select: Select) -> None:
    with store.read_at_once() as snapshot:
        members = sorted(snapshot.kept_by(LN.Member, *Sharing))
    for member in members:
        started = time.monotonic()
        with suppress(UserError), store.read_at_once() as snapshot:
            own = snapshot.seen_by(member)
            mix(own, Libraries(store.folder), recipe_of(Finder(own), member), select)
        time.sleep(REST * (time.monotonic() - started))


def keep_mixes_drawn(store: Store, select: Select) -> None:
    """For a server's whole life."""
    drawn = None
    while True:
        time.sleep(PAUSE)
        with suppress(UserError, OSError):
            with store.read_at_once() as snapshot:
                run = last_run(snapshot)
            if run and drawn != (occasion := (run.started, this_week())):
                draw_ahead(store, select)
                drawn = occasion
