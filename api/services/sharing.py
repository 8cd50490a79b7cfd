"""A member's choice of how far their data reaches."""

from api.services.progress import Progress, quiet
from api.services.publish import publish, take_in_edits, writing
from api.services.runs import has_run
from kg.formats.records import Ref
from kg.formats.report import Report
from kg.identity import portable
from kg.log.entry import Entry, Kind, Part
from kg.log.remarks import Share
from kg.names import label_of
from kg.sharing import Sharing
from kg.store.embedded import Store
from kg.store.facts import Facts

__all__ = ["Sharing", "set_sharing", "sharing_of"]


def sharing_of(facts: Facts, listener: str) -> Sharing | None:
    """None for a listener of a data set, who is in the shared graph."""
    home = facts.home_of(listener) if facts.member(listener) else None
    return home.sharing if home else None


def set_sharing(store: Store, listener: str, level: Sharing, progress: Progress = quiet) -> bool:
    """The listener is a member from now on. Says whether the store was trained again.

    It is, in the same write, when the models must unlearn them.
    """
    with store.read() as snapshot:
        member = Ref(label_of(snapshot, listener), iri=portable(listener, snapshot.base))
        before = sharing_of(snapshot, listener)
    if before is level:
        return False
    take_in_edits(store, progress)
    with writing(store, "a change of sharing") as write:
        write.record(Entry(Kind.SHARING, [Part([Share(level.value)], member)]), Report())
        retrains = level is Sharing.PRIVATE and has_run(write.models)
        if retrains:
            from api.services.train import train_again  # NumPy and numba take 0.6 s to load.

            train_again(write, progress)
        else:
            publish(write, progress)
    return retrains
