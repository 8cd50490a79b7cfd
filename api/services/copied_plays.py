"""Which artists each listener plays, from the copies of their lists instead of a scan."""

from collections import defaultdict

from kg.extraction.activity import Activity
from kg.results.copies import has_copies, played_in_copy
from kg.store.snapshot import Snapshot


class _Played(defaultdict[str, set[str]]):
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def __missing__(self, listener: str) -> set[str]:
        played = played_in_copy(self._snapshot, listener)
        if played is None:
            played = Activity(self._snapshot, [listener]).played[listener]
        return self.setdefault(listener, played)


def activity_of_all(snapshot: Snapshot) -> Activity:
    activity = Activity(snapshot)
    if has_copies(snapshot):
        activity.played = _Played(snapshot)
    return activity
