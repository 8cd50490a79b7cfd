"""Whom to show first: the artists that were most popular in the last run."""

from api.services.models import artist_model
from kg.store.snapshot import Snapshot
from ontology.namespaces import IRI
from recommender.arrays import top


def popular_artists(snapshot: Snapshot, count: int) -> list[IRI]:
    model = artist_model(snapshot)
    return [IRI(model.artists[row]) for row in top(model.popularity.shares, count)] if model else []
