"""Files or records into the store, whole or not at all."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from api.workflows.publishing import publish_change
from api.workflows.stores import Progress, quiet
from kg.importers.reading import read_into
from kg.importers.records import Record
from kg.importers.report import ImportOptions, Report
from kg.importers.statements import write_records
from kg.store.interface import Draft, Store


def import_paths(
    store: Store, paths: Sequence[Path], options: ImportOptions, progress: Progress = quiet
) -> Report:
    return _import(store, lambda draft: read_into(draft, paths, options, progress), progress)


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


def _import(store: Store, fill: Callable[[Draft], Report], progress: Progress) -> Report:
    with store.write("an import") as draft:
        report = fill(draft)
        report.kept, report.left_out = +report.kept, +report.left_out
        if not report.dry_run:
            publish_change(draft, report.listeners, progress)
    return report
