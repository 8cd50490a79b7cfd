"""Listens that a player sends as they happen."""

from collections.abc import Sequence

from api.services.accounts import Tokens
from api.services.publish import publish_change
from kg.errors import NotFoundError, UserError
from kg.formats.records import Listen, Ref
from kg.formats.report import Report
from kg.names import Role, find_exactly, label_of, near_names, roles_of
from kg.resolution.statements import write_records
from kg.resolution.things import listener_iri
from kg.store.interface import Store
from ontology.namespaces import FOAF, IRI, RDF, RDFS
from ontology.syntax import is_iri, triple

PATIENCE = 5
"""Seconds to wait for another writer. A scrobbler keeps the listen and tries again."""


def listener_token(store: Store, name: str, *, new: bool = False) -> tuple[IRI, str]:
    """A new token for a listener, who is added to the store if this is the first they are seen.

    A name near another listener's is taken for a slip, unless it is said to be `new`.
    """
    with store.write("a new token") as draft:
        try:
            listener = find_exactly(draft, name.strip(), Role.LISTENER)
        except NotFoundError as unknown:
            if not name.strip() or (is_iri(name) and "/" in name):
                raise
            listener = listener_iri(draft.base, Ref(name.strip()))
            if draft.about(listener) or draft.linking_to(listener):
                raise UserError(
                    f'"{name}" would be the same listener as "{label_of(draft, listener)}". '
                    "Give that exact name, or another for someone new."
                ) from None
            if not new and near_names(draft, name, Role.LISTENER):
                raise UserError(f"{unknown} For someone new, pass --new.") from None
            draft.add(
                [
                    triple(listener, RDF.type, FOAF.Person),
                    triple(listener, RDFS.label, name.strip()),
                ]
            )
            publish_change(draft, [])
        else:
            if new:
                raise UserError(f'There is a listener "{name}" already. Choose another name.')
        return listener, Tokens(store.folder).issue(listener, draft.base)


def submit(store: Store, listener: IRI, listens: Sequence[Listen]) -> None:
    """Returns once the listens are on the disk and the listener's lists take them into account."""
    with store.write("new listens", PATIENCE) as draft:
        if not roles_of(draft, [listener]):
            raise NotFoundError("This token's listener is no longer in the store.")
        report = Report()
        write_records(draft, listens, report, personal=True)
        publish_change(draft, report.listeners)
