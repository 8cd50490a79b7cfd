"""`linernotes serve`."""

from pathlib import Path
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
        bool, typer.Option("--public", help="Let anyone read the shared graph and public members.")
    ] = False,
    query_seconds: options.QuerySeconds = Limits.seconds,
    query_memory: options.QueryMemory = Limits.memory_bytes // MIB,
    result_size: options.ResultSize = Limits.result_bytes // MIB,
    training: Annotated[
        bool, typer.Option("--training/--no-training", help="Train when enough has changed.")
    ] = True,
    sign_in_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the sign-in link here instead of printing it."),
    ] = None,
    store: options.Store = None,
) -> None:
    limits = Limits(query_seconds, query_memory * MIB, result_bytes=result_size * MIB)
    serve(
        store or default_location(),
        host,
        port,
        public,
        limits,
        tell,
        trains=training,
        sign_in_file=sign_in_file,
    )
