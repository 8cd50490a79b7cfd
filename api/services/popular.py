"""What popularity in the last run settles: whom to show first, and which namesake is meant."""

from collections.abc import Iterable

from api.services.find import find_artist
from api.services.models import artist_model
from kg.errors import AmbiguousError, NotFoundError
from kg.store.snapshot import Snapshot
from ontology.namespaces import IRI
from recommender.arrays import top

MAX_LIKED = 20


def popular_artists(snapshot: Snapshot, count: int) -> list[IRI]:
    model = artist_model(snapshot)
    return [IRI(model.artists[row]) for row in top(model.popularity.shares, count)] if model else []


def _most_popular(snapshot: Snapshot, artists: list[str]) -> IRI:
    model = artist_model(snapshot)

    def share(artist: str) -> float:
        if model is None or artist not in model.artists:
            return 0
        return float(model.popularity.shares[model.artists.row(artist)])

    return IRI(max(artists, key=share))


def liked_artists(snapshot: Snapshot, names: Iterable[str]) -> tuple[list[IRI], list[str]]:
    """The artists meant, and what went wrong. Of namesakes, the most listened to is meant."""
    artists, problems = [], []
    for name in [name.strip()[:300] for name in names if name.strip()][:MAX_LIKED]:
        try:
            artists.append(find_artist(snapshot, name))
        except AmbiguousError as error:
            artists.append(_most_popular(snapshot, error.candidates))
        except NotFoundError as error:
            problems.append(str(error))
    return list(dict.fromkeys(artists)), problems
