"""`linernotes evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from api.cli import options
from api.cli.progress import showing_progress
from api.cli.terminal import say, say_json, say_table, tell
from api.services.cluster import connected
from api.services.evaluate import Scope, evaluate, settings_to_compare
from api.services.publish import take_in_edits
from api.services.settings import read_tuned
from api.services.stores import open_store
from api.views.evaluation_tables import LEGEND, grids


def command(
    engines: options.Engines = None,
    kind: options.Kind = None,
    preset: Annotated[
        Literal["default", "paper"], typer.Option(help="`paper` is each method as published.")
    ] = "default",
    configs: options.Configs = None,
    folds: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=20,
            metavar="N",
            help="5 by default. 1 is the first of five, as after `tune`.",
        ),
    ] = None,
    length: Annotated[
        int | None,
        typer.Option(
            "-k", min=1, max=1000, metavar="N", help="List length: 15 for playlists, else 10."
        ),
    ] = None,
    test_pairs: options.TestPairs = None,
    encoding: options.Encoding = "",
    sweeps: Annotated[
        bool, typer.Option("--sweeps", help="Add both papers' sweeps, which take longer.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write an HTML report with plots.")
    ] = None,
    scheduler: options.Scheduler = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    opened = open_store(store, tell)
    tuned = read_tuned(opened, preset)
    compared = settings_to_compare(preset, engines or (), configs or (), tuned, sweeps=sweeps)
    take_in_edits(opened, tell)
    if report:
        report.mkdir(parents=True, exist_ok=True)
    scope = Scope(kind, folds, length, test_pairs, sweeps, encoding)
    with showing_progress() as progress, connected(scheduler) as cluster:
        evaluation = evaluate(opened, compared, scope, tuned, progress, cluster)
    if as_json:
        say_json(evaluation.to_json())
    else:
        say(*evaluation.notes, f"Measured on {evaluation.split}. {LEGEND}")
        for grid in (grid for table in evaluation.tables for grid in grids(table)):
            say("", grid.title, "")
            say_table(grid.header, grid.rows)
    if report:
        # Matplotlib takes 0.3 s to load, and builds a cache of fonts the first time.
        from api.views.evaluation_report import write_report  # noqa: PLC0415

        tell(f"Wrote {write_report(evaluation, report, opened.folder.name)}")
