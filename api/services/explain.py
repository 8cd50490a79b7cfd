"""Why an item is, or is not, in a listener's list."""

from contextlib import suppress
from dataclasses import dataclass

from api.services.ask_models import artist_standing, playlist_standing, prediction_from
from api.services.make_lists import live_lists
from api.services.obstacles import Obstacle, obstacles
from api.services.recommend import list_for
from api.services.runs import published_length, require_run
from kg.errors import NotFoundError, NotTrainedError
from kg.extraction.aliases import aliases_in
from kg.names import Role, roles_of
from kg.results.model import ListKind, list_iri
from kg.results.reading import is_published
from kg.store.snapshot import Snapshot
from ontology.namespaces import IRI
from recommender.explanation import Scored

_KINDS = {
    Role.ARTIST: ListKind.ARTISTS,
    Role.ALBUM: ListKind.PLAYLISTS,
    Role.PLAYLIST: ListKind.PLAYLISTS,
    Role.TRACK: ListKind.COMPOSED,
}
EXPLAINABLE = tuple(_KINDS)


@dataclass(frozen=True)
class Verdict:
    kind: ListKind
    method: str
    scored: Scored
    rank: int | None
    """None if there is an obstacle, or the score is next to nothing."""
    listed: bool
    slot: IRI | None = None
    """Where the graph holds this explanation."""
    candidates: int = 0
    last: Scored | None = None
    """The last item that made the list, for one that did not."""
    length: int = 0
    obstacles: tuple[Obstacle, ...] = ()
    prediction: tuple[Scored, tuple[float, float]] | None = None


def explain(snapshot: Snapshot, listener: IRI, item: IRI) -> Verdict:
    item = aliases_in(snapshot).of(item)
    kind = next(_KINDS[role] for role in roles_of(snapshot, [item])[item] if role in _KINDS)
    ranking = list_for(snapshot, kind, listener, published_length(require_run(snapshot))).ranking
    lists, prediction = live_lists(snapshot, [listener], [item]), None
    if kind is ListKind.PLAYLISTS:
        with suppress(NotTrainedError):
            prediction = prediction_from(snapshot, lists, item)
    for rank, scored in enumerate(ranking.items, start=1):
        if scored.item == item:
            stored = is_published(snapshot, kind, listener)
            slot = IRI(f"{list_iri(snapshot.base, kind, listener)}/{rank}") if stored else None
            return Verdict(kind, ranking.method, scored, rank, True, slot, prediction=prediction)
    found = tuple(obstacles(lists, kind, listener, item))
    if kind is ListKind.COMPOSED:
        cause = " ".join(each.text for each in found) or (
            "Tracks come from the best playlists and albums, so ask about one that holds it."
        )
        raise NotFoundError(f"That track is not in this listener's composed playlist. {cause}")
    ask = artist_standing if kind is ListKind.ARTISTS else playlist_standing
    standing = ask(snapshot, lists, item)
    return Verdict(
        kind,
        standing.method,
        standing.scored,
        standing.rank,
        listed=False,
        candidates=standing.candidates,
        last=ranking.items[-1] if ranking.items else None,
        length=len(ranking.items),
        obstacles=() if standing.rank else found,
        prediction=prediction,
    )
