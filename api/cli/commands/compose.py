"""`linernotes compose`."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli import options
from api.cli.lists import say_list
from api.cli.terminal import tell
from api.services.find import Finder
from api.services.recommend import composition
from api.services.stores import open_store
from api.views.playlist_files import format_of, write_playlist
from api.views.plurals import counted


def command(
    user: Annotated[str | None, typer.Argument(metavar="[USER]")] = None,
    like: Annotated[
        str | None, typer.Option(metavar="PLAYLIST", help="Continue this playlist.")
    ] = None,
    count: options.Count = 15,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write .m3u8, .xspf, .jspf or .csv."),
    ] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    if output:
        format_of(output.name)  # A wrong ending is refused before any work.
    with open_store(store, tell).read() as snapshot:
        finder = Finder(snapshot, tell)
        listener = finder.listener(user) if user else None
        playlist = finder.playlist(like) if like else None
        results, title = composition(snapshot, listener, playlist, count)
        if output:
            write_playlist(snapshot, results, title, output)
            tell(f"Wrote {counted(len(results.ranking.items), 'tracks')} to {output}")
        say_list(snapshot, results, as_json, "" if listener else title, finder.notes)
