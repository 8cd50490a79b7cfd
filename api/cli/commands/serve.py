"""`linernotes serve`."""

from typing import Annotated

import typer

from api.cli import options
from api.cli.terminal import tell
from api.services.limits import MIB, Limits
from api.services.stores import default_location
from api.web.server import serve


def command(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: options.Port = 8337,
    public: Annotated[
        bool, typer.Option("--public", help="Let anyone, and any website, read everything.")
    ] = False,
    query_seconds: options.QuerySeconds = Limits.seconds,
    query_memory: options.QueryMemory = Limits.memory_bytes // MIB,
    result_size: options.ResultSize = Limits.result_bytes // MIB,
    store: options.Store = None,
) -> None:
    limits = Limits(query_seconds, query_memory * MIB, result_bytes=result_size * MIB)
    serve(store or default_location(), host, port, public, limits, tell)
