"""Tells each file's format by its content, and puts what it holds into a draft."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kg.errors import UserError
from kg.importers import rdf
from kg.importers.columns import known_headers, map_columns
from kg.importers.documents import Document, Unpacker
from kg.importers.hetrec import Hetrec
from kg.importers.records import Record
from kg.importers.report import ImportOptions, Report
from kg.importers.rows import Rows
from kg.importers.statements import write_records
from kg.importers.tables import Table, find_header, header_key
from kg.store.interface import Draft


def read_into(
    draft: Draft, paths: Sequence[Path], options: ImportOptions, progress: Callable[[str], None]
) -> Report:
    """Raises UserError for a broken file, a named file of no known kind, or if nothing is kept."""
    report = Report(dry_run=options.dry_run)
    hetrec = Hetrec(report)
    records: list[Record] = []
    unused = {header_key(theirs): theirs for theirs in options.columns}
    for document in _documents(paths, report):
        progress(f"Reading: {document.name}")
        if syntax := rdf.syntax_of(document):
            report.recognised[document.name] = rdf.describe(syntax)
            report.listeners = None
            report.added += draft.add(rdf.read_rdf(document, syntax, draft.base, report))
        elif options.columns or not hetrec.take(document):
            records += _read_table(document, options, report, unused)
    records += hetrec.records(options.source)
    if unused and report.recognised:
        theirs = next(iter(unused.values()))
        raise UserError(f'--column: no table has a column "{theirs}". Check its spelling.')
    for path in paths:
        if path.is_file() and (why := report.skipped.get(path.name)) and "same" not in why:
            raise UserError(f"{path.name} was not imported: {why}.")
    if records:
        progress("Writing the facts")
        write_records(draft, records, report)
    if not +report.kept:
        raise UserError(f"Nothing was imported: {_why_nothing(report)}.")
    return report


def _documents(paths: Sequence[Path], report: Report) -> Iterator[Document]:
    seen: dict[bytes, str] = {}
    for path in paths:
        for document in Unpacker(report).documents(path):
            content = hashlib.sha256(document.data).digest()
            if not document.data.strip():
                report.skipped[document.name] = "it is empty"
            elif content in seen:
                report.skipped[document.name] = f"the same as {seen[content]}"
            else:
                seen[content] = document.name
                yield document


def _read_table(
    document: Document, options: ImportOptions, report: Report, unused: dict[str, str]
) -> Iterator[Record]:
    known = known_headers(options.columns)
    layout = find_header(document, known)
    mapped = map_columns(document.name, layout, known) if layout else {}
    if layout is None or len(mapped) < 2:
        report.skipped[document.name] = (
            "it is in no known format; if it is a table, name its columns with --column THEIRS=OURS"
        )
        return
    for key in layout.keys:
        unused.pop(key, None)
    kinds = Rows(document, Table(document, layout, mapped), options, report).kinds()
    if not kinds:
        report.skipped[document.name] = (
            f"its columns ({', '.join(mapped)}) do not make plays, track lists, tags, or ratings "
            "of albums or playlists; name the others with --column THEIRS=OURS"
        )
        return
    report.recognised[document.name] = f"a table of {' and '.join(kinds)}"
    others = [name for at, name in enumerate(layout.header) if name and at not in mapped.values()]
    if others:
        report.note(f"{document.name}: columns not read (see --column): {', '.join(others)}")
    for read in kinds.values():
        yield from read()


def _why_nothing(report: Report) -> str:
    reasons = [f"{count:,} {reason}" for reason, count in (+report.left_out).items()]
    if reasons:
        return f"all was left out ({'; '.join(reasons)})"
    if report.recognised:
        return f"{next(iter(report.recognised))} has no rows"
    skipped = [f"{name}: {why}" for name, why in list(report.skipped.items())[:3]]
    return "; ".join(skipped) or "there are no files there"
