"""`linernotes tune`."""

from typing import Annotated

import typer

from api.cli import options
from api.cli.progress import showing_progress
from api.cli.terminal import say, say_json, say_table, tell
from api.services.cluster import connected
from api.services.stores import open_store
from api.services.tune import forget_tuning, tune
from api.views.errors import UserError
from api.views.evaluation_tables import LEGEND, MEASURES, interval_text


def command(
    budget: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="No trial starts after this long.")
    ] = 300,
    engines: options.Engines = None,
    kind: options.Kind = None,
    test_pairs: options.TestPairs = None,
    encoding: options.Encoding = "",
    reset: Annotated[bool, typer.Option("--reset", help="Forget the tuned settings.")] = False,
    scheduler: options.Scheduler = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    opened = open_store(store, tell)
    if reset:
        if engines or kind or test_pairs:
            raise UserError("--reset forgets all tuned settings. Give it alone.")
        forget_tuning(opened)
        if as_json:
            say_json({"reset": True})
        else:
            say("The shipped settings apply again. Next: linernotes train.")
        return
    with showing_progress() as progress, connected(scheduler) as cluster:
        result = tune(
            opened,
            budget,
            engines or (),
            kind,
            test_pairs,
            progress,
            cluster,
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
