"""Commands that serve."""

from typing import Annotated

import typer

from api.cli import options
from api.cli.recommending import print_list
from api.cli.terminal import say, say_json, showing_progress, tell
from api.web.limits import MIB, Limits


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: options.Port = 8337,
    public: Annotated[
        bool, typer.Option("--public", help="Let anyone, and any website, read everything.")
    ] = False,
    query_seconds: Annotated[
        float, typer.Option(min=0.1, max=86_400, metavar="N", help="A query's time limit.")
    ] = Limits.seconds,
    query_memory: Annotated[
        int, typer.Option(min=256, max=2**20, metavar="MIB", help="A query's memory limit.")
    ] = Limits.memory_bytes // MIB,
    result_size: Annotated[
        int, typer.Option(min=1, metavar="MIB", help="A query's largest result.")
    ] = Limits.result_bytes // MIB,
    store: options.Store = None,
) -> None:
    """Serve the pages, the SPARQL endpoint, linked data and the JSON API."""
    from api.services.stores import open_store
    from api.web import server

    limits = Limits(query_seconds, query_memory * MIB, result_bytes=result_size * MIB)
    server.serve(open_store(store), host, port, public, limits, tell)


def rebase(
    url: Annotated[str, typer.Argument(metavar="URL", help="Where the home page will be.")],
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Move the store's IRIs to its public address."""
    from api.services import rebase as rebasing
    from api.services.stores import open_store

    with showing_progress() as progress:
        base = rebasing.rebase(open_store(store, progress), url, progress)
    if as_json:
        say_json({"base": base})
    else:
        say(f"The store's IRIs now start with {base}")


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
    from api.services.demo import LISTENER, build_demo
    from api.services.recommend import list_for
    from kg.names import Role, find
    from kg.results.model import ListKind

    with showing_progress() as progress:
        opened = build_demo(store, progress)
    with opened.read() as snapshot:
        listener = find(snapshot, LISTENER, [Role.LISTENER])
        print_list(snapshot, list_for(snapshot, ListKind.ARTISTS, listener, 15), as_json=False)
    tell(f"Other commands work on the demo with: --store {opened.location}")
    if serving:
        serve(port=port, store=opened.location)
