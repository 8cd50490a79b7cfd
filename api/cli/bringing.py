"""Commands that bring data in."""

from __future__ import annotations

import re
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from api.cli import options
from api.cli.terminal import say, say_json, showing_progress, tell
from kg.errors import UserError

if TYPE_CHECKING:
    from kg.importers.report import Report

_LISTED = 12


def _scale(text: str) -> tuple[Decimal, Decimal]:
    ends = re.fullmatch(r"(-?\d{1,9}(?:\.\d{1,9})?):(-?\d{1,9}(?:\.\d{1,9})?)", text)
    if not ends or Decimal(ends[1]) >= Decimal(ends[2]):
        raise UserError(f'--scale takes MIN:MAX, such as 0:10, not "{text}".')
    return Decimal(ends[1]), Decimal(ends[2])


def _print_report(report: Report, as_json: bool) -> None:
    if as_json:
        fields = asdict(report) | {"kept": dict(report.kept), "left_out": dict(report.left_out)}
        del fields["listeners"]
        say_json(fields)
        return
    for title, files in ("Read", report.recognised), ("Not read", report.skipped):
        if files:
            say(title, *(f"  {name}: {what}" for name, what in list(files.items())[:_LISTED]))
        if len(files) > _LISTED:
            say(f"  and {len(files) - _LISTED:,} more files")
    for title, counts in ("Kept", report.kept), ("Left out", report.left_out):
        if counts:
            say(title, *(f"  {count:>9,} {what}" for what, count in counts.most_common()))
    say(*report.notes, report.outcome)


def import_(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files, folders or archives.")
    ],
    user: Annotated[str, typer.Option(metavar="NAME", help="Whose data it is.")] = "",
    source: Annotated[
        str, typer.Option(metavar="NAME", help="The scope of ids. By default the folder's name.")
    ] = "",
    column: Annotated[
        list[str] | None, typer.Option(metavar="THEIRS=OURS", help="What a table's column holds.")
    ] = None,
    scale: Annotated[
        str, typer.Option(metavar="MIN:MAX", help="The ratings' scale, if not 1:5.")
    ] = "",
    dates: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="How to read a date such as 03/04/2024.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, but change nothing.")] = False,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Import plays, tags, playlists, ratings or RDF."""
    from api.workflows.importing import import_paths
    from api.workflows.stores import open_store
    from kg.importers.report import ImportOptions

    columns = options.pairs("--column", "THEIRS=OURS", column)
    chosen = ImportOptions(
        user.strip(), source, columns, _scale(scale) if scale else None, dates, dry_run
    )
    with showing_progress() as progress:
        report = import_paths(open_store(store, progress), paths, chosen, progress)
    _print_report(report, as_json)


def fetch(
    name: Annotated[Literal["hetrec", "jamendo"], typer.Argument(metavar="hetrec|jamendo")],
    mirror: Annotated[
        str | None,
        typer.Option(
            metavar="URL", envvar="LINERNOTES_MIRROR", help="A folder with the same files."
        ),
    ] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Download a public data set and import it."""
    from api.workflows import fetching
    from api.workflows.stores import open_store

    tell(f"Terms: {fetching.TERMS[name]}")
    with showing_progress() as progress:
        report = fetching.fetch(open_store(store, progress), name, mirror, progress)
    _print_report(report, as_json)
