"""Removes a listener from the log, and with that from the graph, the models and every old copy."""

from contextlib import closing

from api.services.accounts import Tokens
from api.services.progress import Progress, quiet
from api.services.publish import take_in_edits, writing
from api.services.train import train_again
from kg.identity import portable
from kg.names import Role, find_exactly, label_of
from kg.resolution.entries import apply
from kg.resolution.forgetting import Forgetting
from kg.resolution.ledger import Ledger
from kg.resolution.quads import count_facts
from kg.store.embedded import Store
from kg.store.libraries import Libraries


def _whom(store: Store, name: str) -> tuple[str, dict[str, str | int]]:
    with store.read() as snapshot:
        listener = find_exactly(snapshot, name, Role.LISTENER)
        return portable(listener, snapshot.base), {
            "listener": listener,
            "label": label_of(snapshot, listener),
            "tokens": len(Tokens(store.folder).held_by(listener, snapshot.base)),
        }


def preview(store: Store, name: str) -> dict[str, str | int]:
    """What `forget` would remove."""
    listener, outcome = _whom(store, name)
    with store.reading_ledger() as (ledger, _), closing(Ledger.open(None, 0)) as remaining:
        forgetting = Forgetting(ledger, listener)
        remaining.begin()
        for each in store.log.between(0, ledger.position):
            if kept := forgetting.without(each.entry, remaining):
                apply(remaining, each.id, kept)
        return outcome | {"triples": count_facts(ledger) - count_facts(remaining)}


def forget(store: Store, name: str, progress: Progress = quiet) -> dict[str, str | int]:
    """A database keeps deleted text and a model what it learnt, so both are made anew."""
    listener, outcome = _whom(store, name)
    take_in_edits(store, progress)
    with writing(store, "a listener's removal") as write:
        progress("Rewriting the log")
        write.follow()
        before = write.ledger
        write.rewrite(Forgetting(before, listener).without, leaver=listener)
        outcome["triples"] = count_facts(before) - count_facts(write.ledger)
        train_again(write, progress)
    store.purge()
    # A reader of the older state may have kept a mix meanwhile.
    Libraries(store.folder).forget(listener)
    return outcome
