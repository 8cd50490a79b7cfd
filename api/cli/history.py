"""Commands about the log."""

from itertools import islice
from typing import Annotated, Any

import typer

from api.cli import options
from api.cli.terminal import (
    agreed,
    is_interactive,
    say,
    say_json,
    say_table,
    showing_progress,
    tell,
)
from kg.errors import UserError

_FILES_SHOWN = 3


def _cells(entry: dict[str, Any]) -> list[str]:
    files = entry["files"]
    if len(files) > _FILES_SHOWN:
        files = [*files[: _FILES_SHOWN - 1], "and more"]
    return [
        str(entry["id"]),
        entry["time"].replace("T", " ").removesuffix("Z"),
        f"{entry['kind']} (waiting)" if entry["waiting"] else entry["kind"],
        ", ".join(user["label"] for user in entry["users"]),
        f"{entry['summary']}, from {', '.join(files)}" if files else entry["summary"],
    ]


def _in_words(entry: dict[str, Any]) -> str:
    id, time, kind, who, what = _cells(entry)
    return f"entry {id} ({', '.join(filter(None, [kind, who, time]))}): {what}"


def log(
    count: Annotated[
        int | None, typer.Option("-n", min=1, metavar="N", help="Only the newest N.")
    ] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """List what was imported and said, newest first."""
    from api.services import history
    from api.services.stores import open_store

    entries = islice(history.entries(open_store(store, tell)), count)
    if as_json:
        for entry in entries:
            say_json(entry)
    else:
        say_table(["id", "time (UTC)", "kind", "whose", "what"], map(_cells, entries))


def undo(
    id: Annotated[int, typer.Argument(metavar="ID", min=1, max=2**62, help="As `log` lists it.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first on a terminal.")] = False,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Delete an entry of the log, as if it had never been."""
    from api.services import history
    from api.services.stores import open_store

    if is_interactive() and not yes:
        entry = history.entry(open_store(store, tell), id)
        if not agreed(f"Undo {_in_words(entry)}?"):
            raise UserError("Nothing was undone.")
    with showing_progress() as progress:
        undone = history.undo(open_store(store, progress), id, progress)
    if as_json:
        say_json(undone)
    else:
        say(f"Undid {_in_words(undone)}")
