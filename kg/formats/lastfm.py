"""Pages of Last.fm's `user.getRecentTracks`, as its API sends them and export tools save them."""

from collections.abc import Iterable, Iterator
from typing import Any

from kg.formats.context import Context, part, text
from kg.formats.dates import from_epoch
from kg.formats.listenbrainz import BROKEN_LISTENS
from kg.formats.records import Album, Clock, Listen, Record, Ref, Track
from kg.formats.rows import mbid_in


def _inside(page: Any) -> Any:
    """Some tools save a page without its wrapper."""
    return part(page, "recenttracks", dict) or page


def _rows(page: Any) -> list[Any]:
    """A lone track may come without a list around it."""
    lone = part(_inside(page), "track", dict)
    return [lone] if lone else part(_inside(page), "track", list)


def about(page: Any) -> dict[str, Any]:
    """Its `user`, `page`, `totalPages` and `total`, all as text."""
    return part(_inside(page), "@attr", dict)


def is_page(value: dict[str, Any]) -> bool:
    """Pages of loved tracks and of charts look alike, but name no albums."""
    has_albums = any(part(row, "album", dict) for row in _rows(value))
    return "recenttracks" in value or ("totalPages" in about(value) and has_albums)


def scrobbles(page: Any) -> list[Any]:
    """Without the track that is playing, which any page may start with."""
    return [row for row in _rows(page) if not part(row, "@attr", dict).get("nowplaying")]


def stamp_of(row: Any) -> str:
    return text(part(row, "date", dict), "uts")


def _ref(described: Any) -> Ref:
    name = text(described, "#text") or text(described, "name")
    return Ref(name, mbid=mbid_in(text(described, "mbid")))


def listen_of(row: Any, listener: Ref, file: int = 0) -> Listen:
    """Raises ValueError for something that is not a listen."""
    title, artist, album = map(_ref, (row, part(row, "artist", dict), part(row, "album", dict)))
    if not artist.name or not title.name:
        raise ValueError("it needs an artist and a name")
    track = Track(title, (artist,), Album(album, (artist,)) if album.name else None)
    return Listen(listener, track, from_epoch(float(stamp_of(row) or 0)), Clock.START_SECOND, file)


def read_pages(pages: Iterable[Any], context: Context) -> Iterator[Record]:
    for page in pages:
        if not about(page) and not _rows(page):
            context.report.left_out["pages that hold an error instead of listens"] += 1
        for row in scrobbles(page):
            listener = context.listener("plays", text(about(page), "user"))
            try:
                yield listen_of(row, listener, context.file)
            except ValueError:
                context.report.left_out[BROKEN_LISTENS] += 1
