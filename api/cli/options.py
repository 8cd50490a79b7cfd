"""Options that several commands share."""

from collections.abc import Iterable
from typing import Annotated

import typer

from kg.errors import UserError

Store = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="DIR_OR_URL",
        help="The store. By default LINERNOTES_STORE, or else one in your data folder.",
    ),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Count = Annotated[int, typer.Option("-n", min=1, metavar="N", help="How many items.")]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free port.")]


def pairs(option: str, shape: str, given: Iterable[str] | None) -> dict[str, str]:
    """The values of a repeated `--option NAME=VALUE`."""
    found = {}
    for text in given or ():
        name, _, value = text.partition("=")
        if not name or not value:
            raise UserError(f'{option} takes {shape}, not "{text}".')
        found[name] = value
    return found
