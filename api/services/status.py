"""What a store holds."""

import json
from typing import Any

from api.services.runs import last_run
from kg.export import imported_graphs
from kg.store.interface import FORMAT, Graphs, Snapshot
from kg.store.lookups import remembered
from queries.binder import bind

_ORDER = "people artists albums playlists tracks genres tags play taggings ratings"


@remembered
def contents(snapshot: Snapshot) -> dict[str, int]:
    rows = snapshot.select(bind("store/contents"))
    return dict(sorted(rows, key=lambda row: _ORDER.split().index(row[0].split()[0])))


def sources(snapshot: Snapshot) -> list[dict[str, Any]]:
    rows = sorted(snapshot.select(bind("lookup/sources")))
    return [dict(zip(("iri", "name", "terms", "simulated"), row, strict=True)) for row in rows]


@remembered
def graph_sizes(snapshot: Snapshot) -> dict[str, int]:
    return dict(snapshot.select_all(bind("store/graph-sizes")))


def status(snapshot: Snapshot) -> dict[str, Any]:
    sizes, graphs = graph_sizes(snapshot), Graphs(snapshot.base)
    run = last_run(snapshot)
    return {
        "format": FORMAT,
        "base": snapshot.base,
        "revision": snapshot.revision,
        "triples": {"facts": sizes.get(graphs.facts, 0), "results": sizes.get(graphs.results, 0)},
        "named_graphs": len(imported_graphs(snapshot)),
        "contents": contents(snapshot),
        "sources": sources(snapshot),
        "run": run
        and {
            "iri": run.iri(snapshot.base),
            "started": run.started.isoformat(timespec="seconds"),
            "revision": run.revision,
            "up_to_date": run.revision == snapshot.revision,
            "settings": json.loads(run.settings),
        },
    }
