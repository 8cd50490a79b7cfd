"""Listens as ListenBrainz exports them, and as scrobblers send them."""

from collections.abc import Iterable, Iterator
from typing import Any

from kg.formats.context import Context, part, text
from kg.formats.dates import from_epoch, parse_time
from kg.formats.records import Album, Clock, Listen, Record, Ref, Track
from kg.formats.rows import mbid_in

BROKEN_LISTENS = "listens with no artist, no title or a broken time"


def is_listen(row: dict[str, Any]) -> bool:
    return "track_metadata" in row


def _artists(credit: str, mapping: Any, extra: Any) -> tuple[Ref, ...]:
    """The mapping splits a credit such as "A feat. B". A name is never split by its looks."""
    mapped = [
        Ref(text(artist, "artist_credit_name"), mbid=mbid_in(text(artist, "artist_mbid")))
        for artist in part(mapping, "artists", list)
    ]
    if mapped and all(artist.name for artist in mapped):
        return tuple(mapped)
    mbids = part(mapping, "artist_mbids", list) or part(extra, "artist_mbids", list)
    return (Ref(credit, mbid=mbid_in(mbids[0]) if len(mbids) == 1 else ""),)


def listen_of(row: Any, listener: Ref, file: int = 0) -> Listen:
    """Raises ValueError, with what is wrong, for something that is not a listen."""
    metadata = part(row, "track_metadata", dict)
    credit, title = text(metadata, "artist_name"), text(metadata, "track_name")
    if not credit or not title:
        raise ValueError("it needs `track_metadata` with `artist_name` and `track_name`")
    mapping, extra = part(metadata, "mbid_mapping", dict), part(metadata, "additional_info", dict)

    def mbid(key: str) -> str:
        return mbid_in(mapping.get(key)) or mbid_in(extra.get(key))

    artists, release = _artists(credit, mapping, extra), text(metadata, "release_name")
    album = Album(Ref(release, mbid=mbid("release_mbid")), artists[:1]) if release else None
    at = row.get("listened_at")
    try:
        time = from_epoch(at) if type(at) in (int, float) else parse_time(str(at)) if at else None
    except ValueError:
        raise ValueError("`listened_at` is not a time") from None
    track = Track(Ref(title, mbid=mbid("recording_mbid")), artists, album)
    return Listen(listener, track, time, Clock.START_SECOND, file, credit)


def read_listens(rows: Iterable[Any], context: Context, account: str) -> Iterator[Record]:
    for row in rows:
        listener = context.listener("plays", account or text(row, "user_name"))
        try:
            yield listen_of(row, listener, context.file)
        except ValueError:
            context.report.left_out[BROKEN_LISTENS] += 1
