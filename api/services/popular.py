"""Whom to show first: the artists that were most popular in the last run."""

from api.services.models import artist_model
from kg.store.snapshot import Snapshot
from ontology.namespaces import IRI
from recommender.arrays import top


def ranked_artists(snapshot: Snapshot) -> int:
    """How many there are in all."""
    model = artist_model(snapshot)
    return len(model.popularity.shares) if model else 0


def popular_artists(snapshot: Snapshot, count: int | None = None) -> list[IRI]:
    """All of them, unless a count is given."""
    model = artist_model(snapshot)
    if model is None:
        return []
    rows = top(model.popularity.shares, count or len(model.artists))
    return [IRI(model.artists[row]) for row in rows]
