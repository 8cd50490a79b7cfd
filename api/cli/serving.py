"""Commands that serve."""

from typing import Annotated

import typer

from api.cli import options
from api.cli.recommending import print_list
from api.cli.terminal import showing_progress, tell


def serve(store: options.Store = None) -> None:
    """Serve the pages, the SPARQL endpoint and linked data."""


def demo(
    port: options.Port = 8337,
    serving: Annotated[
        bool, typer.Option("--serve/--no-serve", help="Serve it at the end.")
    ] = True,
    store: Annotated[
        str | None, typer.Option(metavar="DIR", help="A new folder. By default one in your cache.")
    ] = None,
) -> None:
    """Try everything on a small sample, offline, in a store of its own."""
    from api.workflows.demo import LISTENER, build_demo
    from api.workflows.recommending import list_for
    from kg.names import Role, find
    from kg.results.model import ListKind

    with showing_progress() as progress:
        opened = build_demo(store, progress)
    with opened.read() as snapshot:
        listener = find(snapshot, LISTENER, [Role.LISTENER])
        print_list(snapshot, list_for(snapshot, ListKind.ARTISTS, listener, 15), as_json=False)
    tell(f"Other commands work on the demo with: --store {opened.location}")
    if serving:
        serve(store=opened.location)
