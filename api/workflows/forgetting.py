"""Removes a listener from the store, and from every copy of it on this disk."""

from api.workflows.stores import Progress, quiet
from api.workflows.tokens import Tokens
from api.workflows.training import train_again
from kg.names import Role, find
from kg.personal import traces_of
from kg.store.interface import Store


def forget(store: Store, name: str, progress: Progress = quiet) -> dict[str, str | int]:
    """A database keeps deleted text and a model what it learnt, so both are made anew."""
    store.require()
    with store.write("a listener's removal") as draft:
        listener = find(draft, name, [Role.LISTENER])
        tokens = Tokens(store.folder).revoke(listener, draft.base)
        progress("Rewriting the facts")
        traces = traces_of(draft, listener)
        draft.rewrite(draft.base, without=traces)
        train_again(draft, progress)
    store.purge()
    return {"listener": listener, "triples": len(traces), "tokens": tokens}
