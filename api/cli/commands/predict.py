"""`linernotes predict`."""

from typing import Annotated, Literal

import typer

from api.cli import options
from api.cli.terminal import say, say_json, tell
from api.services.ask_models import predict_rating
from api.services.find import Finder
from api.services.stores import open_store
from api.views.explained_lists import prediction_json
from api.views.list_lines import prediction_lines
from api.views.names import notes_json


def command(
    user: Annotated[str, typer.Argument(metavar="USER")],
    playlist: Annotated[str, typer.Argument(metavar="PLAYLIST", help="A playlist or an album.")],
    attribute: Annotated[
        Literal["overall", "lyrics", "rhythm", "tunes", "performance"],
        typer.Option(help="What the rating is of."),
    ] = "overall",
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    with open_store(store, tell).read() as snapshot:
        finder = Finder(snapshot, tell)
        listener, item = finder.listener(user), finder.playlist(playlist)
        scored, scale = predict_rating(snapshot, listener, item, attribute)
        shown = prediction_json(snapshot, listener, scored, attribute, scale)
        if as_json:
            say_json(shown | notes_json(finder.notes))
        else:
            say(*prediction_lines(snapshot, shown))
