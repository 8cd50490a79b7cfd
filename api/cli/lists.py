"""A list on the terminal."""

from collections.abc import Sequence

from api.cli.terminal import say, say_json
from api.services.find import Note
from api.services.recommend import ResultList, Snapshot
from api.views.explained_lists import list_json
from api.views.list_lines import list_lines
from api.views.names import notes_json


def say_list(
    snapshot: Snapshot,
    results: ResultList,
    as_json: bool,
    title: str = "",
    notes: Sequence[Note] = (),
) -> None:
    """A title marks a list that starts from artists or a playlist instead of a listener."""
    if as_json:
        say_json(list_json(snapshot, results, personal=not title) | notes_json(notes))
    else:
        say(*list_lines(snapshot, results, title))
