"""Spotify's account data and extended streaming history.

Only the fields named here are read, so addresses and devices never leave the file.
"""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any
from urllib.parse import unquote_plus

from kg.formats.context import Context, text
from kg.formats.dates import parse_time
from kg.formats.records import Clock, Listen, Record, Track, track_of
from kg.formats.shows import shows_among

SHORTEST_PLAY_MS = 30_000
_EXTENDED = (
    "ts",
    "ms_played",
    "master_metadata_album_artist_name",
    "master_metadata_track_name",
    "master_metadata_album_album_name",
)
_ACCOUNT = "endTime", "msPlayed", "artistName", "trackName", "albumName"


def is_play(row: dict[str, Any]) -> bool:
    return ("ts" in row and "ms_played" in row) or ("endTime" in row and "msPlayed" in row)


def read_history(rows: Iterable[Any], context: Context) -> Iterator[Record]:
    """The account data gives a podcast's episodes as tracks, and the show as their artist."""
    listens = list(_listens(rows, context))
    shows = shows_among(each for each in listens if each.clock == Clock.END_MINUTE)
    for listen in listens:
        if (name := listen.track.artists[0].name) in shows:
            context.report.left_out[f'plays of "{name[:100]}", which is taken for a podcast'] += 1
        else:
            yield listen


def _listens(rows: Iterable[Any], context: Context) -> Iterator[Listen]:
    listener, left_out = context.listener("plays"), context.report.left_out
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, dict) or not is_play(row):
            raise context.error(f"entry {number} is not a play")
        extended = "ts" in row
        ended, played, *names = _EXTENDED if extended else _ACCOUNT
        artist, title, album = text(row, names[0]), text(row, names[1]), text(row, names[2])
        if row.get("incognito_mode"):
            left_out["incognito plays"] += 1
        elif not artist or not title or (artist, title) == ("Unknown Artist", "Unknown Track"):
            left_out["podcasts, audiobooks and other plays with no track"] += 1
        elif not isinstance(row[played], int | float) or not row[played] < 1e10:
            raise context.error(f'entry {number}: "{played}" is not a length of time')
        elif row[played] < SHORTEST_PLAY_MS:
            left_out["plays under 30 seconds"] += 1
        else:
            try:
                end = parse_time(text(row, ended)) if row[ended] else None
            except ValueError:
                raise context.error(f'entry {number}: "{ended}" is not a date') from None
            seconds = int(row[played] // 1000)
            start = end and end - timedelta(seconds=seconds)
            clock = Clock.END_SECOND if extended else Clock.END_MINUTE
            track = track_of(title, artist, album)
            yield Listen(listener, track, start, clock, context.file, seconds=seconds)


def is_library(value: dict[str, Any]) -> bool:
    return isinstance(value.get("playlists"), list) or value.keys() >= {"tracks", "bannedTracks"}


def _track(item: Any) -> Track | None:
    if not isinstance(item, dict):
        return None
    given = item.get("track")
    names = [text(given, key) for key in ("trackName", "artistName", "albumName")]
    if isinstance(given, str):
        names = [text(item, key) for key in ("track", "artist", "album")]
    elif len(local := text(item.get("localTrack"), "uri").split(":")) >= 5:
        # spotify:local:artist:album:title:seconds
        names = [unquote_plus(local[part]) for part in (4, 2, 3)]
    return track_of(*names) if names[0] and names[1] else None


def read_library(value: dict[str, Any], context: Context) -> Iterator[Record]:
    lists = value.get("playlists", [{"name": "Liked Songs", "items": value.get("tracks")}])
    for playlist in lists:
        items = playlist.get("items") if isinstance(playlist, dict) else None
        if not isinstance(items, list):
            raise context.error("a playlist has no list of items")
        tracks = tuple(filter(None, map(_track, items)))
        context.report.left_out["episodes and nameless tracks in playlists"] += len(items) - len(
            tracks
        )
        yield from context.playlist(text(playlist, "name"), tracks)
