"""A list on the terminal."""

from api.cli.terminal import say, say_json
from api.services.recommend import ResultList, Snapshot
from api.views.explained_lists import list_json
from api.views.list_lines import list_lines


def say_list(snapshot: Snapshot, results: ResultList, as_json: bool, title: str = "") -> None:
    """A title marks a list that starts from artists or a playlist instead of a listener."""
    if as_json:
        say_json(list_json(snapshot, results, personal=not title))
    else:
        say(*list_lines(snapshot, results, title))
