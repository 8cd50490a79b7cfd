"""Imports files or records into the store, whole or not at all."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from linernotes.kg.errors import UserError
from linernotes.kg.formats.reading import read_files
from linernotes.kg.formats.records import Record
from linernotes.kg.formats.report import MATCHED_LISTENERS, ImportOptions, Report
from linernotes.kg.formats.services.listenbrainz_statistics import file_in
from linernotes.kg.identity import absolute
from linernotes.kg.log.batches import parts_of
from linernotes.kg.log.entry import Entry, Kind, Part
from linernotes.kg.resolution.apply_entry import apply_unsaved
from linernotes.kg.resolution.ledger.ledger import Ledger
from linernotes.kg.store.embedded import Store
from linernotes.kg.store.folder import DEFAULT_BASE
from linernotes.kg.store.state.libraries import Libraries
from linernotes.queries.binder import bind
from linernotes.services.accounts.data_limit import require_room_for
from linernotes.services.accounts.member_names import known_user
from linernotes.services.importing.data_set_listeners import (
    note_listeners_left_apart,
    with_listeners_settled,
)
from linernotes.services.importing.libraries import library_parts
from linernotes.services.importing.listenbrainz_statistics import opened_in_turn, statistics_parts
from linernotes.services.importing.scan_folder import scan_folders
from linernotes.services.index_names import index_names
from linernotes.services.progress import Progress, quiet
from linernotes.services.training.apply_log import catch_up, publish, writing


def import_paths(
    store: Store, paths: Sequence[Path], options: ImportOptions, progress: Progress = quiet
) -> Report:
    report = Report(dry_run=options.dry_run)
    if options.user and options.background:
        raise UserError("--background is for others' data, and --user for a member's. Give one.")
    dumps = _dumps_among(paths, options)
    if options.join_members and (options.user or options.background or dumps):
        raise UserError(
            "--join-members is for a table of several listeners. Background data never joins "
            "members, and --user needs no such option."
        )
    options = replace(options, user=known_user(store, options.user))
    paths = [path for path in paths if path not in dumps]
    scans = {} if options.upload else scan_folders(store, paths, options.user, report, progress)
    copies = [copy for scan in filter(None, scans.values()) for copy in scan.copies]
    parts = list(library_parts(copies, options.user))
    if files := [path for path in paths if path not in scans]:
        parts += _parts_of(store, files, options, report, progress)
    if dumps:
        parts += statistics_parts(opened_in_turn(list(dumps.values())), report, progress)
    if parts:
        kind = Kind.UPLOAD if options.upload else Kind.IMPORT
        entry = Entry(kind, parts)
        if options.by_member:
            require_room_for(store, entry)
        import_entry(store, entry, report, progress)
    if not options.dry_run:
        for scan in filter(None, scans.values()):
            scan.save(Libraries(store.folder))
    return report


def import_and_index(
    store: Store, paths: Sequence[Path], options: ImportOptions, progress: Progress
) -> Report:
    """Import the files, and index their names so that the next question need not wait for that."""
    report = import_paths(store, paths, options, progress)
    if not options.dry_run:
        index_names(store, progress)
    return report


def _dumps_among(paths: Sequence[Path], options: ImportOptions) -> dict[Path, Path]:
    """Map each path that holds ListenBrainz's statistics to the file to read."""
    dumps = {path: file for path in paths if (file := file_in(path))}
    if dumps and (options.user or options.source):
        raise UserError(
            f"{next(iter(dumps)).name} is taken for ListenBrainz's statistics of many listeners, "
            "with ListenBrainz as their source (any other .zst file must be unpacked first). "
            f"Leave out {'--user' if options.user else '--source'}."
        )
    return dumps


def _parts_of(
    store: Store, files: list[Path], options: ImportOptions, report: Report, progress: Progress
) -> list[Part]:
    reads = read_files(files, options, base_of(store), report, progress)
    return [
        part
        for read in with_listeners_settled(store, reads, options, report)
        for part in parts_of(read, background=options.background)
    ]


def import_records(
    store: Store,
    read: Callable[[Report], Iterable[Record]],
    progress: Progress = quiet,
    *,
    background: bool = False,
) -> Report:
    report = Report()
    records = list(read(report))
    part = Part(records, files=tuple(report.recognised), background=background)
    return import_entry(store, Entry(Kind.IMPORT, [part]), report, progress)


def base_of(store: Store) -> str:
    return store.pointer().base if store.exists() else DEFAULT_BASE


def import_entry(store: Store, entry: Entry, report: Report, progress: Progress) -> Report:
    """Import an entry, and empty it: loading the graph needs the memory that its records take."""
    is_shared = not any(part.member for part in entry.parts)
    has_background = any(part.background for part in entry.parts)
    if not report.dry_run:
        progress("Writing the facts")
        with writing(store, "an import") as write:
            write.record(entry, report)
            entry.parts.clear()
            publish(write, progress)
        if report.added and report.kept["triples"] and is_shared:
            with store.read() as snapshot:
                note_listeners_left_apart(snapshot.shared_part(), report)
    elif store.exists():
        if store.is_behind():
            catch_up(store)
        with store.reading_ledger() as (ledger, _):
            apply_unsaved(ledger, entry, report)
    else:
        with closing(Ledger.open(None, 0)) as ledger:
            apply_unsaved(ledger, entry, report)
    if report.added and has_background:
        report.note("The models learn from background data at the next training.")
    return concluded(store, report)


def concluded(store: Store, report: Report) -> Report:
    """Finish the report of an applied entry: drop zero counts, and add the listeners' matches."""
    report.kept, report.left_out = +report.kept, +report.left_out
    if len(report.played) <= MATCHED_LISTENERS:
        report.matches = [_matches(store, report, listener) for listener in sorted(report.played)]
    return report


def _matches(store: Store, report: Report, listener: str) -> dict[str, Any]:
    """Count a listener's imported artists and plays, and how many of them others play too."""
    base = base_of(store)
    iri = absolute(listener, base)
    plays = Counter({absolute(key, base): count for key, count in report.played[listener].items()})
    if report.kept["listeners"] == 1:
        # Featured and album artists count too, so the report has one total of artists.
        plays.update({absolute(artist, base): 0 for artist in report.distinct["artists"]})
    shared = {
        absolute(artist, base)
        for other, theirs in report.played.items()
        if other != listener
        for artist, count in theirs.items()
        if count
    }.intersection(plays)
    has_others = len(report.played) > 1
    if store.exists():
        with store.read() as snapshot:
            some = snapshot.for_engines().select(bind("lookup/two-listeners"))
            has_others |= any(other != iri for other, *_ in some)
            query = bind("lookup/played-by-others", artist=plays, listener=[iri])
            shared.update(artist for (artist,) in snapshot.seen_by(None).select(query))
    return {
        "iri": iri,
        "label": report.labels[listener],
        "artists": len(plays),
        "matched_artists": len(shared),
        "plays": plays.total(),
        "matched_plays": sum(plays[artist] for artist in shared),
        "has_other_listeners": has_others,
    }
