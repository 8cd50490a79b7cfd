"""Why an item is, or is not, in a listener's list."""

from contextlib import suppress
from dataclasses import dataclass

from api.workflows.asking import artist_standing, playlist_standing, predict_rating
from api.workflows.recommending import list_for
from api.workflows.runs import published_length, require_run
from kg.errors import NotFoundError, NotTrainedError
from kg.names import Role, roles_of
from kg.results.model import ListKind, list_iri
from kg.results.reading import is_published
from kg.store.interface import Snapshot
from kg.store.lookups import links_of
from ontology.namespaces import IRI, LN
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
    """None if the listener already knows the item or has dismissed it."""
    listed: bool
    slot: IRI | None = None
    """Where the graph holds this explanation."""
    candidates: int = 0
    last: Scored | None = None
    """The last item that made the list, for one that did not."""
    length: int = 0
    dismissed: bool = False
    prediction: tuple[Scored, tuple[float, float]] | None = None


def explain(snapshot: Snapshot, listener: IRI, item: IRI) -> Verdict:
    kind = next(_KINDS[role] for role in roles_of(snapshot, [item])[item] if role in _KINDS)
    ranking = list_for(snapshot, kind, listener, published_length(require_run(snapshot))).ranking
    prediction = None
    if kind is ListKind.PLAYLISTS:
        with suppress(NotTrainedError):
            prediction = predict_rating(snapshot, listener, item)
    for rank, scored in enumerate(ranking.items, start=1):
        if scored.item == item:
            stored = is_published(snapshot, kind, listener)
            slot = IRI(f"{list_iri(snapshot.base, kind, listener)}/{rank}") if stored else None
            return Verdict(kind, ranking.method, scored, rank, True, slot, prediction=prediction)
    if kind is ListKind.COMPOSED:
        raise NotFoundError(
            "That track is not in this listener's composed playlist. Tracks come from recommended "
            "playlists, so ask about its album or a playlist that holds it."
        )
    ask = artist_standing if kind is ListKind.ARTISTS else playlist_standing
    standing = ask(snapshot, listener, item)
    return Verdict(
        kind,
        standing.method,
        standing.scored,
        standing.rank,
        listed=False,
        candidates=standing.candidates,
        last=ranking.items[-1] if ranking.items else None,
        length=len(ranking.items),
        dismissed=(listener, item) in links_of(snapshot, LN.dismissed, [listener]),
        prediction=prediction,
    )
