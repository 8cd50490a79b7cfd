"""A table's rows as records. The columns present say what the rows are."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import cache, cached_property
from itertools import repeat

from kg.errors import UserError
from kg.formats import dates, numbers
from kg.formats.columns import IGNORE, RATING_COLUMNS
from kg.formats.context import Context
from kg.formats.credits import mbids_in
from kg.formats.records import (
    Album,
    Artist,
    Clock,
    Listen,
    Playlist,
    Plays,
    Rating,
    Record,
    Ref,
    Tagging,
    Track,
)
from kg.formats.tables import Table
from kg.identity import HERE, name_key, portable
from ontology.syntax import is_iri

DEFAULT_SCALE = Decimal(1), Decimal(5)
_YES = {"1", "1.0", "true", "yes", "y", "x", "loved", "liked", "♥", "❤"}
_NO = {"0", "0.0", "-1", "false", "no", "n"}
_TIME_OF_DAY = re.compile(r"[1-9]\d?:\d\d|:\d?[1-9]|^\d{9,}$")
_BLANKS = "NA", "#N/A", "NaN", "NULL", "\\N"
"""What R, spreadsheets, pandas and databases write for no value."""
_MAY_BE_BLANK = "album", "album_artist", "album_id", "artist_id", "track_id", "genres", "time"


def mbid_in(text: object) -> str:
    """The MBID in a cell or an address; "" if there is none, or if there are several."""
    found = set(mbids_in([text]))
    return found.pop() if len(found) == 1 else ""


_MUSIC = tuple(f"{HERE}{kind}/" for kind in ("artist", "album", "track", "playlist"))


def _iri_in(cell: str) -> str:
    """The web IRI that is all of a cell, with or without angle brackets; or ""."""
    text = cell.removeprefix("<").removesuffix(">")
    return text if text.startswith(("http://", "https://")) and is_iri(text) else ""


def _required_iri(cell: str) -> str:
    text = cell.removeprefix("<").removesuffix(">")
    if not is_iri(text):
        raise ValueError("not an IRI. Give it in full, such as https://example.org/low.")
    return text


def _is_yes(cell: str) -> bool:
    """Some programs write when it was loved."""
    word = cell.lower()
    if word in _YES or dates.is_date(cell):
        return True
    if word in _NO or word in numbers.MISSING:
        return False
    raise ValueError("which is neither yes nor no. Correct it, or pass --column NAME=-.")


@cache
def _listed(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split("[|,;]", cell))))


_Counted = tuple[
    Ref | None, tuple[Ref, ...], int | None, Album | None, Track | None, datetime | None
]


def _clear_blanks(table: Table) -> None:
    """A band or a song may be called NA, so those are blank only where both are."""
    if "artist" in table and "track" in table:
        rows = list(zip(table.text("artist"), table.text("track"), strict=True))
        for at, column in enumerate(("artist", "track")):
            table.set(column, ["" if row[0] == row[1] in _BLANKS else row[at] for row in rows])
    for column in _MAY_BE_BLANK:
        table.clear(column, _BLANKS)


class Rows:
    def __init__(
        self, context: Context, table: Table, split_artists: Callable[[str], list[str]]
    ) -> None:
        self._context, self._table, self._split_artists = context, table, split_artists
        self._options, self._report = context.options, context.report
        _clear_blanks(table)
        self._source = context.options.source or context.options.upload or context.document.source

    def _has(self, *entities: str) -> bool:
        suffixes = "", "_id", "_mbid", "_iri"
        return any(f"{name}{suffix}" in self._table for name in entities for suffix in suffixes)

    @cached_property
    def _are_listens(self) -> bool:
        """A track at a time is a listen, whatever else its row says, unless that counts plays."""
        is_single = self._table.distinct("count") in ([], ["1"]) or self._repeats_totals()
        has_tracks = self._has("track") and self._has("artist")
        is_nobodys_list = self._has("playlist") and not (self._has("user") or self._options.user)
        return has_tracks and is_single and not is_nobodys_list and dates.has_moments(self._table)

    def _repeats_totals(self) -> bool:
        """Whether a track's one total stands again beside each of its plays.

        Totals by the day or the month have no time of day, or differ from row to row.
        """
        table = self._table
        if not any(map(_TIME_OF_DAY.search, table.distinct("time"))):
            return False
        names = [name for name in ("user", "user_id", "artist", "track") if name in table]
        counts, times = (table.cells(name) for name in ("count", "time"))
        seen: defaultdict[tuple[str, ...], set[tuple[str, str]]] = defaultdict(set)
        for count, time, *track in zip(counts, times, *map(table.cells, names), strict=True):
            seen[tuple(track)].add((count, time))
        repeated = [{count for count, _ in rows} for rows in seen.values() if len(rows) > 1]
        is_constant = all(len(totals) == 1 for totals in repeated)
        return "track" in table and is_constant and any(totals != {"1"} for totals in repeated)

    @cached_property
    def _times(self) -> list[datetime | None]:
        if not dates.has_moments(self._table):
            return [None] * len(self._table)
        return dates.moments(self._table, self._options.dates)

    def _leave_out(self, what: str) -> None:
        """A listen with a blank in an extra column loses nothing."""
        if not self._are_listens:
            self._report.left_out[what] += 1

    def kinds(self) -> dict[str, Callable[[], Iterator[Record]]]:
        """What the table holds, each with its reader; nothing if the columns make no sense."""
        table, has = self._table, self._has
        rated = any(column in table for column in (*RATING_COLUMNS, "loved"))
        counted = "count" in table and has("artist") and not self._are_listens
        found = {
            "listens": (self._are_listens, self._listens),
            "ratings": (rated and has("album", "playlist", "track"), self._ratings),
            "play counts": (counted, self._plays),
            "tags": ("tag" in table and has("artist", "album", "track", "playlist"), self._tags),
            "playlists": (has("playlist") and has("track"), self._playlists),
        }
        kinds = {name: read for name, (present, read) in found.items() if present}
        if not kinds and has("track") and has("artist") and "time" in table:
            return {"listens": self._listens}
        if not kinds and has("track") and has("album") and "uri" not in table:
            return {"albums' tracks": self._catalogue}
        if (
            not kinds
            and has("track")
            and has("artist")
            and ("genres" not in table or "uri" in table)
        ):
            return {"a playlist": self._playlists}
        if not kinds and has("artist", "album", "track") and ("genres" in table or has("album")):
            return {"descriptions": self._catalogue}
        return kinds

    def _refs(self, entity: str) -> list[Ref | None]:
        table = self._table
        ids = numbers.identifiers(table, f"{entity}_id")
        if any(id and not mbid_in(id) for id in set(ids)):
            self._note_source()

        names = table.text(entity)
        distinct = set(names) - {""}
        are_iris = 2 * sum(1 for name in distinct if "://" in name and _iri_in(name)) > len(
            distinct
        )

        @cache
        def ref(name: str, id: str, mbid: str, iri: str) -> Ref | None:
            id, mbid = ("", id) if mbid_in(id) == id.lower() != "" else (id, mbid)
            if iri or (are_iris and _iri_in(name)):
                name, id, iri = name if iri else "", "", iri or _iri_in(name)
            elif "://" in name or "://" in id:
                iri = _iri_in(id) or _iri_in(name)
            iri = iri and portable(iri, self._context.base)
            if self._options.by_member and iri.startswith(HERE) and not iri.startswith(_MUSIC):
                # What became of it would tell whether another member's node exists.
                name, iri = name or iri.lstrip(HERE), ""
            found = Ref(name, id, self._source if id else "", mbid_in(mbid), iri)
            return found if any(found) else None

        iris = (each or "" for each in table.values(f"{entity}_iri", _required_iri))
        return list(map(ref, names, ids, table.text(f"{entity}_mbid"), iris))

    def _note_source(self) -> None:
        self._report.note(f'Ids belong to the source "{self._source}"; --source names another.')

    @cached_property
    def _listeners(self) -> list[Ref | None]:
        if not self._has("user"):
            return [self._options.user] * len(self._table)

        @cache
        def scoped(ref: Ref | None) -> Ref | None:
            if ref and ref.iri:
                return ref if ref.insists else ref._replace(iri="")
            if ref and not ref.id and ref.name.isdecimal():
                self._note_source()
                return Ref(id=ref.name, source=self._source)
            return ref and ref._replace(source=ref.source or self._options.source)

        listeners = list(map(scoped, self._refs("user")))
        if self._options.user:
            people = {ref._replace(name=name_key(ref.name)) for ref in set(listeners) if ref}
            if len(people) > 1:
                raise UserError(f"{self._table.name} names several listeners. Leave out --user.")
            return [self._options.user] * len(listeners)
        return listeners

    def _whose(self, what: str) -> list[Ref | None]:
        if not self._has("user") and not self._options.user:
            raise UserError(
                f"{self._table.name} does not say whose {what} these are. "
                f"{self._options.how_to_name}, or name the column with --column THEIRS=user."
            )
        return self._listeners

    def _credits(self, entity: str) -> list[tuple[Ref, ...]]:
        @cache
        def credit(ref: Ref | None) -> tuple[Ref, ...]:
            if ref and ref.iri:
                return (ref,)
            names = self._split_artists(ref.name) if ref else []
            return (
                (ref._replace(name=names[0]),)
                if ref and len(names) == 1
                else tuple(map(Ref, names))
            )

        return list(map(credit, self._refs(entity)))

    @cached_property
    def _artists(self) -> list[tuple[Ref, ...]]:
        return self._credits("artist")

    @cached_property
    def _albums(self) -> list[Album | None]:
        table = self._table
        if not self._has("album"):
            return [None] * len(table)
        genres = [""] * len(table) if self._has("track") else table.text("genres")

        @cache
        def album(
            ref: Ref | None, own: tuple[Ref, ...], artists: tuple[Ref, ...], genre: str, year: str
        ) -> Album | None:
            return ref and Album(ref, own or artists[:1], _listed(genre), dates.year_of(year))

        own = self._credits("album_artist")
        return list(map(album, self._refs("album"), own, self._artists, genres, table.text("year")))

    @cached_property
    def _tracks(self) -> list[Track | None]:
        table = self._table
        if not self._has("track"):
            return [None] * len(table)
        lengths = zip(
            numbers.whole_numbers(table, "milliseconds"),
            table.values("seconds", numbers.decimal),
            strict=True,
        )
        is_album = self._has("album") and not self._has("playlist") and not self._are_listens
        on_album = "position" if is_album else "track_number"
        track = cache(lambda ref, *details: ref and Track(ref, *details))
        return list(
            map(
                track,
                self._refs("track"),
                self._artists,
                self._albums,
                map(_listed, table.text("genres")),
                table.values("year", dates.year_of),
                (given or float(1000 * max(seconds or 0, 0)) or None for given, seconds in lengths),
                numbers.whole_numbers(
                    table, "track_number" if "track_number" in table else on_album
                ),
            )
        )

    def _things(self) -> list[Artist | Album | Track | Playlist | None]:
        """The most particular thing that each row names."""
        return [
            track
            or album
            or (playlist and Playlist(self._scoped(playlist)))
            or (Artist(artists[0], _listed(genres)) if artists else None)
            for track, album, playlist, artists, genres in zip(
                self._tracks,
                self._albums,
                self._refs("playlist"),
                self._artists,
                self._table.text("genres"),
                strict=True,
            )
        ]

    def _scoped(self, playlist: Ref) -> Ref:
        """A bare number is an id. A name with no owner is unique, but for --source."""
        if not playlist.id and not playlist.iri and playlist.name.isdecimal():
            return Ref(id=playlist.name, source=self._source)
        return playlist if playlist.id else playlist._replace(source=self._options.source)

    def _catalogue(self) -> Iterator[Record]:
        is_of_artists = not self._has("album", "track")
        ranks = numbers.whole_numbers(self._table, "rank") if is_of_artists else repeat(None)
        for thing, rank in zip(self._things(), ranks, strict=False):
            if rank and isinstance(thing, Artist) and thing.genres:
                yield thing._replace(rank=rank)
            elif thing:
                yield thing
            else:
                self._report.left_out["rows that name no artist, album or track"] += 1

    def _ratings(self) -> Iterator[Record]:
        table, (low, high) = self._table, self._options.scale or DEFAULT_SCALE

        def on_scale(cell: str) -> Decimal | None:
            value = numbers.decimal(cell)
            if value is not None and not low <= value <= high:
                raise ValueError(
                    f"outside the scale {low} to {high}. Pass --scale if yours differs."
                )
            return value

        def scores(column: str) -> list[Decimal | None]:
            try:
                return table.values(column, on_scale)
            except UserError as error:
                if not self._are_listens:
                    raise
                raise UserError(
                    f'{error} For the listens alone, pass --column "{table.header(column)}=-".'
                ) from None

        given = {name: scores(name) for name in RATING_COLUMNS if name in table}
        loves = table.values("loved", _is_yes)
        times = self._times
        if "rated_at" in table:
            times = dates.times(table, "rated_at", self._options.dates)
        for row, (listener, item) in enumerate(
            zip(self._whose("ratings"), self._things(), strict=True)
        ):
            values = {name: value for name in given if (value := given[name][row]) is not None}
            if loves[row]:
                values.setdefault("overall", high)
            if not values:
                self._leave_out("rows that are unrated")
            elif not listener or not isinstance(item, Album | Playlist | Track):
                self._report.left_out["ratings with no listener, or nothing that is rated"] += 1
            else:
                yield Rating(listener, item, values, (low, high), times[row])

    def _last_plays(self) -> list[datetime | None]:
        """Totals are worth keeping without them."""
        try:
            return self._times
        except UserError as error:
            self._report.note(f"The times of the last plays are left out. {error}")
            return [None] * len(self._table)

    def _plays(self) -> Iterator[Record]:
        counts = numbers.whole_numbers(self._table, "count")
        named = counts and re.fullmatch(
            r"(grand )?(totals?|sum):?", self._table.text("artist")[-1].lower()
        )
        if named and counts[-1] == sum(filter(None, counts[:-1])):
            self._report.note(f"{self._table.name}: its last row is the total, not an artist.")
            counts[-1] = None
        source = self._options.source
        if self._options.upload:
            source = f"upload of {self._context.document.stem}"
        last_plays = self._last_plays()
        rows: Iterable[_Counted] = zip(
            self._whose("plays"),
            self._artists,
            counts,
            self._albums,
            self._tracks,
            last_plays,
            strict=True,
        )
        if "tag" in self._table or self._has("playlist"):
            # A total stands again beside each of its tags or playlists.
            rows = dict.fromkeys(rows)
        if self._has("track") and any(last_plays):
            self._report.note(
                f"{self._table.name}: its rows are totals, each with its last play. If each is "
                f'one listen, pass --column "{self._table.header("count")}=-".'
            )
        for listener, artists, count, _, track, last in rows:
            if listener and artists and count:
                yield Plays(listener, artists[0], count, source, last, self._context.file, track)
            else:
                self._report.left_out["play counts with no listener, no artist or no plays"] += 1
        if self._has("track", "album") or "genres" in self._table:
            yield from filter(None, dict.fromkeys(self._things()))

    def _listens(self) -> Iterator[Record]:
        # A `time` that holds only lengths is refused here, with the remedy.
        times = self._times if self._are_listens else dates.moments(self._table, None)
        if self._are_listens and len(self.kinds()) > 1:
            header = self._table.header("date" if self._table.was_read("date") else "time")
            other = "rated_at" if "ratings" in self.kinds() else IGNORE
            self._report.note(
                f'{self._table.name}: each row is also a listen. If "{header}" is not when it '
                f'was played, undo this and pass --column "{header}={other}".'
            )
        clock = (
            Clock.START_SECOND
            if any(time and time.second for time in times)
            else Clock.START_MINUTE
        )
        zoneless = all(
            dates.lack_zones(self._table.text(each))
            for each in ("time", "date")
            if each in self._table
        )
        for listener, track, time in zip(self._whose("plays"), self._tracks, times, strict=True):
            if listener and track and track.artists:
                yield Listen(listener, track, time, clock, self._context.file, zoneless=zoneless)
            else:
                self._report.left_out["listens with no listener, no artist or no track"] += 1

    def _tags(self) -> Iterator[Record]:
        cells = self._table.text("tag")
        for listener, thing, cell in zip(self._whose("tags"), self._things(), cells, strict=True):
            if listener and thing and _listed(cell):
                yield from (Tagging(listener, thing, tag) for tag in _listed(cell))
            else:
                self._leave_out("taggings with no listener, no tag or nothing tagged")

    def _playlists(self) -> Iterator[Record]:
        table = self._table
        names = self._refs("playlist")
        if not self._has("playlist"):
            names = [Ref(self._context.document.stem)] * len(table)
        positions = numbers.whole_numbers(table, "position")
        entries: dict[tuple[Ref, Ref | None], list[tuple[float, Track]]] = {}
        for name, owner, track, at in zip(
            names, self._listeners, self._tracks, positions, strict=True
        ):
            if name and track:
                place = float("inf") if at is None else at
                entries.setdefault((self._scoped(name), owner), []).append((place, track))
            else:
                self._leave_out("rows with no playlist or no track")
        for (name, owner), placed in entries.items():
            if self._are_listens:
                # A track that was played twice is not twice in its playlist.
                placed = list(dict.fromkeys(placed))
            placed.sort(key=lambda entry: entry[0])
            yield Playlist(name, owner, tuple(track for _, track in placed))
