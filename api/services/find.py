"""From what people type to the things that they mean, in one state of the store."""

from kg.names import PLAYLISTS, Role, find, find_exactly, name_index, roles_of
from kg.store.snapshot import Snapshot
from ontology.namespaces import IRI

MOST_FOUND = 60
_RECOMMENDABLE = Role.ARTIST, Role.ALBUM, Role.PLAYLIST, Role.TRACK
_SEARCHED = Role.LISTENER, *_RECOMMENDABLE, Role.GENRE, Role.TAG


def find_listener(snapshot: Snapshot, name: str) -> IRI:
    return find(snapshot, name, [Role.LISTENER])


def find_exact_listener(snapshot: Snapshot, name: str) -> IRI:
    """For whatever changes or hands out a listener's data: a near name may be someone else's."""
    return find_exactly(snapshot, name, Role.LISTENER)


def find_artist(snapshot: Snapshot, name: str) -> IRI:
    return find(snapshot, name, [Role.ARTIST])


def find_playlist(snapshot: Snapshot, name: str) -> IRI:
    """A playlist or an album."""
    return find(snapshot, name, PLAYLISTS)


def find_recommendable(snapshot: Snapshot, name: str) -> IRI:
    """Anything that a list can hold."""
    return find(snapshot, name, _RECOMMENDABLE)


def search(snapshot: Snapshot, text: str) -> dict[Role, list[IRI]]:
    """The things whose name holds every word, under their main role, the closest first."""
    found = [IRI(thing) for thing in name_index(snapshot).containing(text, MOST_FOUND)]
    roles = roles_of(snapshot, found)
    groups = {role: [thing for thing in found if roles[thing][:1] == [role]] for role in _SEARCHED}
    return {role: things for role, things in groups.items() if things}
