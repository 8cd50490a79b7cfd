"""What a page calls a thing."""

from kg.names import Role, label_of, main_role
from kg.store.snapshot import Snapshot


def caption(snapshot: Snapshot, thing: str, label: str | None = None) -> str:
    """Its label, but "listener 2" for a listener who is known by a number."""
    name = label or label_of(snapshot, thing)
    is_numbered = name.isdecimal() and main_role(snapshot, thing) is Role.LISTENER
    return f"listener {name}" if is_numbered else name
