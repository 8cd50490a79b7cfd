"""Commands that look into a store."""

import signal
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from api.cli import options
from api.cli.terminal import say, say_json, say_table, showing_progress, tell


def query(
    given: Annotated[
        str | None,
        typer.Argument(metavar="[TEXT | FILE | NAME]", help="With none, lists the examples."),
    ] = None,
    format: Annotated[
        Literal["table", "csv", "tsv", "json", "xml", "turtle"], typer.Option(help="Of the answer.")
    ] = "table",
    values: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=TEXT", help="An example's parameter.")
    ] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Run a SPARQL query, or a named example."""
    from api.cli.answers import print_answer
    from api.services.query import query_text
    from api.services.stores import open_store
    from api.views.explained_lists import simulation_notice
    from queries.binder import examples, parameters

    if given is None:
        takes = {name: ", ".join(sorted(parameters(f"examples/{name}"))) for name in examples()}
        rows = [(name, takes[name], about) for name, about in examples().items()]
        say_table(["example", "--set", "what it returns"], rows)
        return
    text = query_text(given, options.pairs("--set", "NAME=TEXT", values))
    # Python's own handler would not run until the query had ended.
    interrupt = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        with open_store(store, tell).read() as snapshot:
            print_answer(snapshot.answer(text), "json" if as_json else format, sys.stdout.buffer)
            if notice := simulation_notice(snapshot):
                tell(notice)
    finally:
        signal.signal(signal.SIGINT, interrupt)


def status(store: options.Store = None, as_json: options.Json = False) -> None:
    """Show what the store holds, and its last run."""
    from api.services.status import status
    from api.services.stores import open_store

    opened = open_store(store, tell)
    with opened.read() as snapshot:
        state = status(snapshot)
    state["store"] = opened.location
    if as_json:
        say_json(state)
        return
    triples, run = state["triples"], state["run"]
    say(
        f"Store     {state['store']} (format {state['format']}, revision {state['revision']})",
        f"Base      {state['base']}",
        f"Triples   {triples['facts']:,} facts and {triples['results']:,} results",
        "Contents  " + ", ".join(f"{count:,} {what}" for what, count in state["contents"].items()),
        *(f"Source    {source['name']}: {source['terms']}" for source in state["sources"]),
    )
    if run is None:
        say("Run       none yet: run `linernotes train`")
    else:
        since = "" if run["up_to_date"] else "; the facts have changed since"
        engine = run["settings"]["artists"]["engine"]
        say(f"Run       {run['started']}, {engine}, on revision {run['revision']}{since}")


def check(
    reasoner: Annotated[bool, typer.Option(help="Also run HermiT, where Java is present.")] = True,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Validate the store against the SHACL shapes and the ontology."""
    from api.services.check import check
    from api.services.stores import open_store

    with showing_progress() as progress, open_store(store, progress).read() as snapshot:
        report = check(snapshot, reasoner, progress)
    if as_json:
        say_json(report)
    else:
        for finding in report["findings"]:
            head = "{severity} ({by}), {count:,} times: a thing {problem}".format_map(finding)
            say(head, *(f"    {iri}" for iri in finding["examples"]))
        verdict = "The store passes." if report["ok"] else "The store has errors."
        say(f"{verdict} HermiT: {report['reasoner']}.")
    raise typer.Exit(0 if report["ok"] else 1)


def export(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help=".nq, .trig, .jsonld, .ttl, .nt or .rdf, and .gz."),
    ],
    user: Annotated[str | None, typer.Option(metavar="USER", help="Only this listener's.")] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Write the facts, without results, as RDF."""
    from api.services.stores import open_store
    from kg.export import facts_of, imported_graphs, syntax_for, write_rdf
    from kg.names import Role, find_exactly
    from kg.personal import export_of

    syntax = syntax_for(file)
    with showing_progress() as progress, open_store(store, progress).read() as snapshot:
        progress(f"Writing {file}")
        listener = find_exactly(snapshot, user, Role.LISTENER) if user else None
        own = export_of(snapshot, listener) if listener else None
        count = write_rdf(own or facts_of(snapshot, syntax.supports_datasets), file)
        merged = not user and not syntax.supports_datasets and imported_graphs(snapshot)
    if merged:
        tell(f"{syntax.name} has no named graphs, so they were merged. .nq and .trig keep them.")
    if as_json:
        say_json({"file": str(file), "statements": count})
    else:
        say(f"Wrote {count:,} statements to {file}")
