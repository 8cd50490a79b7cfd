"""What keeps an item out of a listener's list, whatever its score."""

from collections.abc import Iterator
from typing import NamedTuple

from api.services.make_lists import Lists
from api.views.clauses import Clauses, Occasion
from api.views.scales import rating_text
from kg.extraction.ties import Ties
from kg.names import Labels
from kg.results.model import ListKind
from recommender.arrays import row_of

_ONLY_NEW = "Only what is new to you is recommended"


class Obstacle(NamedTuple):
    text: str
    dismissed: str | None = None
    """The thing whose dismissal could be taken back."""


def obstacles(lists: Lists, kind: ListKind, listener: str, item: str) -> Iterator[Obstacle]:
    """For the one listener of `lists`."""
    ties, labels = Ties(lists.activity), Labels(lists.activity.facts, everything=False)
    yield from _dismissals(lists, kind, item, labels)
    if kind is ListKind.ARTISTS and ties.to_artist(listener, item):
        known = Clauses(ties, labels, Occasion(listener), graded=True).known_artist(item)
        yield Obstacle(f"{_ONLY_NEW}, and {known}.")
    if kind is not ListKind.PLAYLISTS:
        return
    if rated := ties.rating(listener, item):
        yield Obstacle(f"{_ONLY_NEW}, and you gave it {rating_text(rated)}.")
    elif ties.owns(listener, item):
        yield Obstacle(f"{_ONLY_NEW}, and you made it.")
    elif played := _played(lists, item):
        yield Obstacle(f"{_ONLY_NEW}, and you have played {played}.")


def _dismissals(lists: Lists, kind: ListKind, item: str, labels: Labels) -> Iterator[Obstacle]:
    activity = lists.activity
    dismissed = {thing for _, thing in activity.dismissed}
    if item in dismissed:
        yield Obstacle("You said “not this”.", item)
    if kind is ListKind.ARTISTS:
        return
    causes = {cause for _, work, cause in activity.dismissed_with if work == item}
    catalogue = lists.playlist_model.catalogue if lists.playlist_model else None
    if catalogue and item in catalogue.tracks:
        artists = row_of(catalogue.track_artists, catalogue.tracks.row(item))[0]
        causes |= dismissed & {catalogue.artists[artist] for artist in artists}
    for cause in sorted(causes):
        yield Obstacle(f"You said “not this” of {labels[cause]}, and it goes with that.", cause)
    if causes or item in dismissed or not catalogue or item not in catalogue.playlists:
        return
    if catalogue.playlists.row(item) in row_of(lists.tastes.dismissed_playlists, 0)[0]:
        yield Obstacle("You said “not this” of most of its tracks, or of their artists or albums.")


def _played(lists: Lists, album: str) -> str | None:
    """How much of the album the listener has played, if that is much."""
    if lists.playlist_model is None or lists.tastes.played_albums is None:
        return None
    catalogue = lists.playlist_model.catalogue
    for column, share in zip(*row_of(lists.tastes.played_albums, 0), strict=True):
        if catalogue.playlists[column] == album:
            known = len(row_of(catalogue.playlist_tracks, column)[0])
            some = f"{round(share * known)} of its {known} known tracks"
            return some if known > 1 else "its one known track"
    return None
