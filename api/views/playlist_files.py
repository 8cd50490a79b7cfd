"""A composed playlist as a file that players, services and spreadsheets read."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from api.views.explained_lists import present, simulation_notice
from api.views.safe_text import one_line, spreadsheet_text
from kg.errors import UserError
from kg.files import replacing
from kg.identity import slug
from kg.names import labels_of
from kg.results.model import ResultList
from kg.store.facts import Facts
from kg.store.lookups import values_of
from ontology.namespaces import IRI, MO
from queries.binder import bind


class Entry(NamedTuple):
    iri: str
    title: str
    artist: str
    album: str
    milliseconds: int | None
    mbid: str
    score: float
    reason: str

    @property
    def identifiers(self) -> list[str]:
        return [
            *([f"https://musicbrainz.org/recording/{self.mbid}"] if self.mbid else []),
            self.iri,
        ]


def _m3u8(title: str, note: str, entries: Sequence[Entry]) -> str:
    lines = ["#EXTM3U", f"#PLAYLIST:{title}", *([f"# {note}"] if note else [])]
    for entry in entries:
        seconds = round(entry.milliseconds / 1000) if entry.milliseconds else -1
        name = " - ".join(filter(None, (entry.artist, entry.title)))
        lines += [f"#EXTINF:{seconds},{name}", entry.iri]
    return "\n".join(lines) + "\n"


def _track_fields(entry: Entry) -> dict[str, str | int]:
    fields = {
        "title": entry.title,
        "creator": entry.artist,
        "annotation": entry.reason,
        "album": entry.album,
    }
    length = {"duration": entry.milliseconds} if entry.milliseconds else {}
    return {key: value for key, value in fields.items() if value} | length


def _xspf(title: str, note: str, entries: Sequence[Entry]) -> str:
    root = ElementTree.Element("playlist", version="1", xmlns="http://xspf.org/ns/0/")
    ElementTree.SubElement(root, "title").text = title
    if note:
        ElementTree.SubElement(root, "annotation").text = note
    tracks = ElementTree.SubElement(root, "trackList")
    for entry in entries:
        track = ElementTree.SubElement(tracks, "track")
        for key, value in [
            *(("identifier", each) for each in entry.identifiers),
            *_track_fields(entry).items(),
        ]:
            ElementTree.SubElement(track, key).text = str(value)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _jspf(title: str, note: str, entries: Sequence[Entry]) -> str:
    tracks = [{"identifier": entry.identifiers, **_track_fields(entry)} for entry in entries]
    playlist = {"title": title, **({"annotation": note} if note else {}), "track": tracks}
    return json.dumps({"playlist": playlist}, ensure_ascii=False, indent=2) + "\n"


def _csv(title: str, note: str, entries: Sequence[Entry]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["position", "artist", "track", "album", "relevance", "reason", "iri"])
    for position, entry in enumerate(entries, start=1):
        names = map(spreadsheet_text, (entry.artist, entry.title, entry.album))
        writer.writerow(
            [position, *names, entry.score, f"{entry.reason} {note}".strip(), entry.iri]
        )
    # Without the byte order mark, Excel reads the file in the machine's own code page.
    return f"\ufeff{out.getvalue()}"


FORMATS: dict[str, tuple[str, Callable[[str, str, Sequence[Entry]], str]]] = {
    "m3u8": ("audio/x-mpegurl", _m3u8),
    "xspf": ("application/xspf+xml", _xspf),
    "jspf": ("application/jspf+json", _jspf),
    "csv": ("text/csv", _csv),
}


def format_of(name: str) -> str:
    ending = name.rpartition(".")[2].lower()
    ending = "m3u8" if ending == "m3u" else ending
    if ending not in FORMATS:
        raise UserError(f"Give {name} one of the endings .{', .'.join(FORMATS)}.")
    return ending


def playlist_file(facts: Facts, results: ResultList, title: str, format: str) -> bytes:
    shown, items = present(facts, results), results.ranking.items
    tracks = [IRI(scored.item) for scored in items]
    albums = dict(sorted(facts.select(bind("lookup/albums-of", track=tracks))))
    album_titles = labels_of(facts, albums.values())
    lengths = {
        key: value for key, value in values_of(facts, MO.duration, tracks) if type(value) is float
    }
    mbids = dict(values_of(facts, MO.musicbrainz_guid, tracks))
    entries = [
        Entry(
            scored.item,
            one_line(shown.labels[scored.item]),
            one_line(shown.credit(scored.item)),
            one_line(album_titles.get(albums.get(scored.item, ""), "")),
            round(length) if 0 < (length := lengths.get(scored.item, 0)) < 1e12 else None,
            one_line(str(mbids.get(scored.item, ""))),
            scored.score,
            one_line(shown.words.sentence(scored)),
        )
        for scored in items
    ]
    note = one_line(simulation_notice(facts) or "")
    return FORMATS[format][1](one_line(title), note, entries).encode()


def download_name(title: str, format: str) -> str:
    return f"{slug(title)}.{format}"


def write_playlist(facts: Facts, results: ResultList, title: str, file: Path) -> None:
    """Whole or not at all, in the format that the file's name ends in."""
    with replacing(file) as stream:
        stream.write(playlist_file(facts, results, title, format_of(file.name)))
