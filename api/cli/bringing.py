"""Commands that bring data in."""

from __future__ import annotations

import re
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from api.cli import options
from api.cli.terminal import say, say_json, showing_progress, tell
from kg.errors import UserError

if TYPE_CHECKING:
    from kg.formats.report import Report


def _scale(text: str) -> tuple[Decimal, Decimal]:
    ends = re.fullmatch(r"(-?\d{1,9}(?:\.\d{1,9})?):(-?\d{1,9}(?:\.\d{1,9})?)", text)
    if not ends or Decimal(ends[1]) >= Decimal(ends[2]):
        raise UserError(f'--scale takes MIN:MAX, such as 0:10, not "{text}".')
    return Decimal(ends[1]), Decimal(ends[2])


def _print_report(report: Report, as_json: bool) -> None:
    if as_json:
        fields = vars(report) | {"kept": dict(report.kept), "left_out": dict(report.left_out)}
        say_json({name: fields[name] for name in fields if name not in ("played", "labels")})
        return
    for title, lines in report.sections.items():
        say(title, *(f"  {line}" for line in lines))
    say(*report.remarks)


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
    encoding: options.Encoding = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, but change nothing.")] = False,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Import plays, tags, playlists, ratings or RDF."""
    from api.services.ingest import import_paths
    from api.services.stores import open_store
    from kg.formats.records import Ref
    from kg.formats.report import ImportOptions

    columns = options.pairs("--column", "THEIRS=OURS", column)
    chosen = ImportOptions(
        Ref(user.strip()) if user.strip() else None,
        source,
        columns,
        _scale(scale) if scale else None,
        dates,
        dry_run,
        encoding,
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
    from api.services import fetch as fetching
    from api.services.stores import open_store

    tell(f"Terms: {fetching.TERMS[name]}")
    with showing_progress() as progress:
        report = fetching.fetch(open_store(store, progress), name, mirror, progress)
    _print_report(report, as_json)


def enrich(
    source: Annotated[
        str, typer.Argument(metavar="dbpedia|wikidata|URL", help="A SPARQL endpoint.")
    ],
    preset: Annotated[
        Literal["dbpedia", "wikidata"], typer.Option(help="Whose vocabulary a URL uses.")
    ] = "dbpedia",
    mapping: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rows of an artist and their outside IRI.")
    ] = None,
    encoding: options.Encoding = "",
    contact: Annotated[
        str, typer.Option(metavar="TEXT", help="Your e-mail or web address, for the User-Agent.")
    ] = "",
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Add artists' genres, labels and associated acts from linked data."""
    from api.services import enrich as enriching
    from api.services.stores import open_store

    with showing_progress() as progress:
        counts = enriching.enrich(
            open_store(store, progress),
            source,
            preset,
            mapping,
            contact,
            progress,
            encoding=encoding,
        )
    if as_json:
        say_json(counts)
    else:
        say(*(f"{count:>9,} {what}" for what, count in counts.items()), "Next: linernotes train")
