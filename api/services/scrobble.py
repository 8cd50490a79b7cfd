"""Listens that a player sends as they happen."""

from collections.abc import Sequence

from api.services.accounts import Tokens
from api.services.publish import catch_up, record
from kg.errors import NotFoundError, UserError
from kg.formats.records import Listen, Ref
from kg.formats.report import Report
from kg.identity import HERE, listener_iri, portable
from kg.log.entry import Entry, Kind, Part
from kg.names import Role, find_exactly, label_of, near_names
from kg.store.embedded import Store
from kg.store.facts import Facts
from ontology.namespaces import IRI
from ontology.syntax import is_iri


def _is_name(text: str) -> bool:
    return bool(text) and not (is_iri(text) and "/" in text)


def _holder(facts: Facts, name: str, new: bool) -> Ref:
    """A name near another listener's is taken for a slip, unless it is said to be `new`."""
    try:
        listener = find_exactly(facts, name, Role.LISTENER)
    except NotFoundError as unknown:
        if not _is_name(name):
            raise
        listener = listener_iri(facts.base, Ref(name))
        if facts.about(listener) or facts.linking_to(listener):
            raise UserError(
                f'"{name}" would be the same listener as "{label_of(facts, listener)}". '
                "Give that exact name, or another for someone new."
            ) from None
        if not new and near_names(facts, name, Role.LISTENER):
            raise UserError(f"{unknown} For someone new, pass --new.") from None
        return Ref(name)
    if new:
        raise UserError(f'There is a listener "{name}" already. Choose another name.')
    return Ref(label_of(facts, listener), iri=portable(listener, facts.base))


def listener_token(store: Store, name: str, *, new: bool = False) -> tuple[IRI, str]:
    """A new token for a listener, who is a member from now on."""
    if store.exists() or not _is_name(name.strip()):
        with store.read() as snapshot:
            member = _holder(snapshot, name.strip(), new)
        store.append(Entry(Kind.TOKEN, [Part([], member)]))
        catch_up(store)
    else:
        member = Ref(name.strip())
        record(store, "a new store", Entry(Kind.TOKEN, [Part([], member)]), Report())
    listener = listener_iri(HERE, member)
    return listener, Tokens(store.folder).issue(listener, HERE)


def sender(store: Store, token: str) -> Ref | None:
    """The listener whose token this is. It takes no look at the graph."""
    holder = Tokens(store.folder).listener(token, HERE)
    return Ref(iri=holder) if holder else None


def submit(store: Store, token: str, listens: Sequence[Listen]) -> None:
    """Returns once the listens are on the disk. Whoever reads next sees them."""
    id = store.append(Entry(Kind.LISTENS, [Part(listens, listens[0].listener)]))
    if sender(store, token) is None:
        # Its listener has been forgotten in this very moment.
        store.log.withdraw(id)
        raise NotFoundError("This token's listener is no longer in the store.")
