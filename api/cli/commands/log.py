"""`linernotes log`."""

from itertools import islice
from typing import Annotated

import typer

from api.cli import options
from api.cli.terminal import say_json, say_table, tell
from api.services import history
from api.services.stores import open_store
from api.views.log_entries import HEADER, cells


def command(
    count: Annotated[
        int | None, typer.Option("-n", min=1, metavar="N", help="Only the newest N.")
    ] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    entries = islice(history.entries(open_store(store, tell)), count)
    if as_json:
        for entry in entries:
            say_json(entry)
    else:
        say_table(HEADER, map(cells, entries))
