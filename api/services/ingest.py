"""Files or records into the store, whole or not at all."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from api.services.publish import publish_change
from api.services.stores import Progress, quiet
from kg.extraction.activity import Activity
from kg.formats.reading import read_into
from kg.formats.records import Record, Ref
from kg.formats.report import ImportOptions, Report
from kg.names import Role, find_exactly, labels_of
from kg.resolution.statements import write_records
from kg.store.interface import Draft, Store
from ontology.namespaces import IRI
from queries.binder import bind


def import_paths(
    store: Store, paths: Sequence[Path], options: ImportOptions, progress: Progress = quiet
) -> Report:
    def fill(draft: Draft) -> Report:
        return read_into(draft, paths, replace(options, user=_known(draft, options.user)), progress)

    return _import(store, fill, progress)


def _known(draft: Draft, user: Ref | None) -> Ref | None:
    """An IRI names a listener in the store. A name never means someone from a data set."""
    if user and "://" in user.name:
        return Ref(iri=find_exactly(draft, user.name, Role.LISTENER))
    return user


def import_records(
    store: Store, read: Callable[[Report], Iterable[Record]], progress: Progress = quiet
) -> Report:
    def fill(draft: Draft) -> Report:
        report = Report()
        records = list(read(report))
        progress("Writing the facts")
        write_records(draft, records, report)
        return report

    return _import(store, fill, progress)


def _matches(draft: Draft, listener: str) -> dict[str, Any] | None:
    """How many of a listener's artists and plays are of artists that others listen to."""
    from kg.extraction.listening import Interests  # Loads NumPy, which a data set can do without.

    activity = Activity(draft, [listener])
    # Artists who are only rated or in a playlist count as artists, but not as plays.
    plays = Counter(dict.fromkeys((row[1] for row in Interests(activity).plays), 0))
    for _, artist, count in activity.plays:
        plays[artist] += int(count)
    if not plays:
        return None
    query = bind("lookup/played-by-others", artist=plays, listener=[IRI(listener)])
    shared = {artist for (artist,) in draft.select(query)}
    return {
        "iri": listener,
        "label": labels_of(draft, [listener])[listener],
        "artists": len(plays),
        "matched_artists": len(shared),
        "plays": plays.total(),
        "matched_plays": sum(plays[artist] for artist in shared),
    }


def _import(store: Store, fill: Callable[[Draft], Report], progress: Progress) -> Report:
    with store.write("an import") as draft:
        report = fill(draft)
        report.kept, report.left_out = +report.kept, +report.left_out
        if report.listeners and len(report.listeners) <= 5:
            report.matches = [
                each for who in sorted(report.listeners) if (each := _matches(draft, who))
            ]
        if not report.dry_run:
            publish_change(draft, report.listeners, progress)
    return report
