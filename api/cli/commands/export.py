"""`linernotes export`."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli import options
from api.cli.progress import showing_progress
from api.cli.terminal import say, say_json, tell
from api.services.export import export
from api.services.stores import open_store
from api.views.plurals import counted


def command(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help=".nq, .trig, .jsonld, .ttl, .nt or .rdf, and .gz."),
    ],
    user: Annotated[str | None, typer.Option(metavar="USER", help="Only this listener's.")] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    with showing_progress() as progress:
        exported = export(open_store(store, progress), file, user, progress)
    if exported.warning:
        tell(exported.warning)
    if as_json:
        say_json({"file": str(file), "statements": exported.statements})
    else:
        say(f"Wrote {counted(exported.statements, 'statements')} to {file}")
