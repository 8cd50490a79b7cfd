"""Tables in the layouts of particular programs, told by their content."""

import html
import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from kg.formats.columns import known_headers, map_columns
from kg.formats.context import Context
from kg.formats.dates import parse_time
from kg.formats.records import Ref
from kg.formats.report import ImportOptions
from kg.formats.tables import Layout, Table, find_header, first_rows

_EXPORTIFY_COLUMNS = {
    "uri": 0,
    "track": 1,
    "artist": 3,
    "album": 5,
    "album_artist": 7,
    "year": 8,
    "track_number": 11,
    "milliseconds": 12,
}
_RYM_COLUMNS = {
    "first": "firstname",
    "artist": "lastname",
    "album": "title",
    "year": "releasedate",
    "overall": "rating",
    "album_id": "rymalbum",
}


class Dialect(NamedTuple):
    name: str
    """"" for a table in no particular program's layout."""
    layout: Layout
    columns: dict[str, int]
    options: ImportOptions
    tidy: Callable[[Table, Context], None] = lambda table, context: None
    split_artists: Callable[[str], list[str]] = lambda cell: [cell]


def _is_date(cell: str) -> bool:
    try:
        parse_time(cell)
    except ValueError:
        return False
    return not cell.replace(".", "").isdecimal() or len(cell) >= 9


def _headerless(context: Context) -> Dialect | None:
    rows = [row for row in first_rows(context.document) if sum(map(bool, row[2])) >= 2]
    for separator in dict.fromkeys(row[0] for row in rows):
        own = [
            (index, cells) for each, index, cells in rows if each == separator and len(cells) >= 4
        ]
        if not own or any(any(cells[4:]) for _, cells in own):
            continue
        start, first = own[0]
        options = context.options
        if re.fullmatch("[0-9a-f]{40}", first[0]) and first[3].isdecimal():
            name, header = "Last.fm 360K", ["user_id", "artist_mbid", "artist", "count"]
            options = replace(options, source=options.source or "lastfm-360k")
        elif any(dates := [cells[3] for _, cells in own]) and all(
            map(_is_date, filter(None, dates))
        ):
            name, header = "Last.fm, from lastfm-to-csv", ["artist", "album", "track", "time"]
        else:
            continue
        layout = Layout(separator, header, start, headed=False)
        return Dialect(name, layout, {column: at for at, column in enumerate(header)}, options)
    return None


def _split_on_commas(cell: str) -> list[str]:
    return [name.replace("\\,", ",").strip() for name in re.split(r"(?<!\\), ", cell)]


def _split_on_semicolons(cell: str) -> list[str]:
    return [name.strip() for name in cell.split(";") if name.strip()]


def _tidy_exportify(table: Table, context: Context) -> None:
    rows = zip(table.text("uri"), table.text("track"), strict=True)
    table.set("track", ["" if ":episode:" in uri else title for uri, title in rows])


def _translated_exportify(context: Context) -> Dialect | None:
    """One Exportify translates its headers, but its columns keep their places."""
    rows = list(first_rows(context.document))
    for separator, _, cells in rows:
        if (
            len(cells) > 12
            and cells[0].startswith("spotify:")
            and cells[2].startswith("spotify:artist:")
        ):
            index, header = next(
                row[1:] for row in rows if row[0] == separator and sum(map(bool, row[2])) > 12
            )
            if not header[0].startswith("spotify:"):
                layout = Layout(separator, header, index + 1)
                return Dialect(
                    "Exportify",
                    layout,
                    _EXPORTIFY_COLUMNS,
                    context.options,
                    _tidy_exportify,
                    _split_on_commas,
                )
    return None


def _tidy_rym(table: Table, context: Context) -> None:
    names = zip(table.text("first"), table.text("artist"), strict=True)
    table.set("artist", [html.unescape(f"{first} {last}").strip() for first, last in names])
    table.set("album", list(map(html.unescape, table.text("album"))))
    table.set("overall", [cell if cell.strip("0.,") else "" for cell in table.text("overall")])


def dialect_of(context: Context) -> Dialect | None:
    """How to read the document as a table; None if it does not look like one."""
    document, options = context.document, context.options
    if not options.columns and (found := _headerless(context) or _translated_exportify(context)):
        return found
    known = known_headers(options.columns)
    layout = find_header(document, known)
    if layout is None:
        return None
    keys = layout.keys
    if set(_RYM_COLUMNS.values()) <= set(keys):
        columns = {ours: keys.index(theirs) for ours, theirs in _RYM_COLUMNS.items()}
        options = replace(options, scale=(Decimal(1), Decimal(10)), source="rateyourmusic")
        return Dialect("RateYourMusic", layout, columns, options, _tidy_rym)
    columns = map_columns(document.name, layout, known)
    if "trackuri" in keys and "time" not in columns:
        split = _split_on_commas if "artisturis" in keys else _split_on_semicolons
        columns["uri"] = keys.index("trackuri")
        return Dialect("Exportify", layout, columns, options, _tidy_exportify, split)
    if {"uts", "utctime"} <= set(keys):
        return Dialect("Last.fm, from ghan.nl", layout, columns, options)
    for at, header in enumerate(layout.header):
        if header.lower().startswith("date#"):
            options = replace(options, user=options.user or Ref(header.partition("#")[2]))
            return Dialect("Last.fm, from lastfmstats", layout, columns | {"time": at}, options)
    return Dialect("", layout, columns, options) if len(columns) >= 2 else None
