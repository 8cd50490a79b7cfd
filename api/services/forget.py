"""Removes a listener from the store, and from every copy of it on this disk."""

from api.services.accounts import Tokens
from api.services.stores import Progress, quiet
from api.services.train import train_again
from kg.names import Role, find_exactly, label_of
from kg.personal import traces_of
from kg.store.interface import Store


def preview(store: Store, name: str) -> dict[str, str | int]:
    """What `forget` would remove."""
    store.require()
    with store.read() as snapshot:
        listener = find_exactly(snapshot, name, Role.LISTENER)
        return {
            "listener": listener,
            "label": label_of(snapshot, listener),
            "triples": len(traces_of(snapshot, listener)),
            "tokens": Tokens(store.folder).count(listener, snapshot.base),
        }


def forget(store: Store, name: str, progress: Progress = quiet) -> dict[str, str | int]:
    """A database keeps deleted text and a model what it learnt, so both are made anew."""
    store.require()
    with store.write("a listener's removal") as draft:
        listener = find_exactly(draft, name, Role.LISTENER)
        label = label_of(draft, listener)
        tokens = Tokens(store.folder).revoke(listener, draft.base)
        progress("Rewriting the facts")
        traces = traces_of(draft, listener)
        draft.rewrite(draft.base, without=traces)
        train_again(draft, progress)
    store.purge()
    return {"listener": listener, "label": label, "triples": len(traces), "tokens": tokens}
