"""A listener's lists: the published ones where they are long enough, else from the models."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from api.services.runs import published_length, require_run
from kg.errors import NotTrainedError, UserError
from kg.names import labels_of
from kg.results.model import ListKind, ResultList
from kg.results.reading import listeners_with, read_list
from kg.results.writing import list_title
from kg.store.snapshot import Snapshot

if TYPE_CHECKING:
    from api.services.make_lists import Lists

_NEEDS = {
    ListKind.ARTISTS: "plays or tags of artists",
    ListKind.PLAYLISTS: "playlists or albums",
    ListKind.COMPOSED: "playlists or albums with tracks",
}


def nothing_to_offer(kind: ListKind) -> NotTrainedError:
    return NotTrainedError(
        f"The last run saw no {_NEEDS[kind]}. Import some, then run `linernotes train`."
    )


def live_lists(snapshot: Snapshot, listeners: Sequence[str] | None) -> Lists:
    """Imported late: a published list is read without NumPy, in a third of the time."""
    from api.services.make_lists import Lists
    from kg.extraction.activity import Activity

    require_run(snapshot)
    return Lists(Activity(snapshot, listeners))


def computed(lists: Lists, kind: ListKind, count: int) -> Iterator[ResultList]:
    offered = False
    for results in lists.artists(count) if kind is ListKind.ARTISTS else lists.playlists(count):
        if results.kind is kind:
            offered = True
            yield results
    if not offered:
        raise nothing_to_offer(kind)


def _is_published(snapshot: Snapshot, kind: ListKind, count: int) -> bool:
    """A shorter ranking is the start of a longer one, but a composition's measures are its own."""
    length = published_length(require_run(snapshot))
    return count == length if kind is ListKind.COMPOSED else count <= length


def list_for(snapshot: Snapshot, kind: ListKind, listener: str, count: int) -> ResultList:
    stored = read_list(snapshot, kind, listener) if _is_published(snapshot, kind, count) else None
    if stored is None:
        return next(computed(live_lists(snapshot, [listener]), kind, count))
    ranking = replace(stored.ranking, items=stored.ranking.items[:count])
    return replace(stored, ranking=ranking, predictions=stored.predictions[:count])


def lists_for_all(snapshot: Snapshot, kind: ListKind, count: int) -> Iterator[ResultList]:
    listeners = listeners_with(snapshot, kind) if _is_published(snapshot, kind, count) else []
    if not listeners:
        return computed(live_lists(snapshot, None), kind, count)
    return (list_for(snapshot, kind, listener, count) for listener in listeners)


def composition(
    snapshot: Snapshot, listener: str | None, playlist: str | None, count: int
) -> tuple[ResultList, str]:
    """Tracks for a listener, to continue a playlist, or both; and a title for them."""
    if playlist:
        from api.services.ask_models import continuation

        title = f"More like {labels_of(snapshot, [playlist])[playlist]}"
        return continuation(snapshot, playlist, listener, count), title
    if not listener:
        raise UserError("Give a USER, or --like PLAYLIST, or both.")
    title = list_title(ListKind.COMPOSED, labels_of(snapshot, [listener])[listener])
    return list_for(snapshot, ListKind.COMPOSED, listener, count), title
