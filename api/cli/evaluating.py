"""Commands that measure the engines and choose their settings."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from api.cli import options
from api.cli.terminal import say, say_json, say_table, showing_progress, tell
from kg.errors import UserError

Engines = Annotated[
    list[str] | None,
    typer.Option("--engine", metavar="NAME", help="An artist engine. Repeat it for several."),
]
Kind = Annotated[
    Literal["artists", "playlists"] | None,
    typer.Option(help="Only this. By default, whatever the store has data for."),
]
TestPairs = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A fixed split: a listener and an item on each line."),
]


def evaluate(
    engines: Engines = None,
    kind: Kind = None,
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
            "-k", min=1, max=1000, metavar="N", help="List length: 10 for artists, else 15."
        ),
    ] = None,
    test_pairs: TestPairs = None,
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
    """Hold data out, and measure how well the engines find it."""
    from api.services import evaluate as evaluating
    from api.services.cluster import connected
    from api.services.publish import take_in_edits
    from api.services.settings import choose_settings, read_tuned
    from api.services.stores import open_store
    from api.views.evaluation_tables import LEGEND, grids
    from recommender.evaluation.experiments import FACTORISATIONS
    from recommender.threads import IN_TURN

    opened = open_store(store, tell)
    tuned = read_tuned(opened, preset)
    names: list[str | None] = [*engines] if engines else [None, *(FACTORISATIONS if sweeps else ())]
    compared = [choose_settings(preset, name, configs or (), tuned) for name in names]
    take_in_edits(opened, tell)
    if report:
        report.mkdir(parents=True, exist_ok=True)
    scope = evaluating.Scope(kind, folds, length, test_pairs, sweeps, encoding)
    with showing_progress() as progress, connected(scheduler) as cluster:
        evaluation = evaluating.evaluate(
            opened, compared, scope, tuned, progress, cluster or IN_TURN
        )
    if as_json:
        say_json(evaluation.to_json())
    else:
        say(*evaluation.notes, f"Measured on {evaluation.split}. {LEGEND}")
        for grid in (grid for table in evaluation.tables for grid in grids(table)):
            say("", grid.title, "")
            say_table(grid.header, grid.rows)
    if report:
        from api.views.evaluation_report import write_report

        tell(f"Wrote {write_report(evaluation, report, opened.folder.name)}")


def tune(
    budget: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="No trial starts after this long.")
    ] = 300,
    engines: Engines = None,
    kind: Kind = None,
    test_pairs: TestPairs = None,
    encoding: options.Encoding = "",
    reset: Annotated[bool, typer.Option("--reset", help="Forget the tuned settings.")] = False,
    scheduler: options.Scheduler = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Search for the settings that suit this store, for `train` to use."""
    from api.services import tune as tuning
    from api.services.cluster import connected
    from api.services.stores import open_store
    from api.views.evaluation_tables import LEGEND, MEASURES, interval_text
    from recommender.threads import IN_TURN

    opened = open_store(store, tell)
    if reset:
        if engines or kind or test_pairs:
            raise UserError("--reset forgets all tuned settings. Give it alone.")
        tuning.forget_tuning(opened)
        if as_json:
            say_json({"reset": True})
        else:
            say("The shipped settings apply again. Next: linernotes train.")
        return
    with showing_progress() as progress, connected(scheduler) as cluster:
        result = tuning.tune(
            opened,
            budget,
            engines or (),
            kind,
            test_pairs,
            progress,
            cluster or IN_TURN,
            encoding=encoding,
        )
    if as_json:
        say_json(result.to_json())
        return
    say(*result.notes, f"Measured on validation data. {LEGEND}", "")
    rows = [
        [
            each.name,
            f"{MEASURES[each.measure].label.partition('@')[0]} of {each.task}",
            str(each.trials),
            *("" if value is None else f"{value:.4f}" for value in (each.start, each.best)),
            interval_text(each.difference, each.measure, difference=True),
            ", ".join(f"{name} = {value}" for name, value in each.changes.items()) or "none",
        ]
        for each in result.searches
    ]
    say_table(["", "measure", "trials", "before", "best", "difference", "changes"], rows)
    if any(each.changes for each in result.searches):
        say("", "Saved. Next: linernotes train, or linernotes evaluate.")
    else:
        say("", "Nothing that was tried clearly beat the shipped settings.")
