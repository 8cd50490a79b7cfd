"""Loads what a server's first visitor would otherwise wait for."""

from contextlib import suppress

from api.services.models import artist_model, playlist_model
from kg.errors import NotTrainedError
from kg.names import name_index
from kg.store.snapshot import Snapshot


def warm_up(snapshot: Snapshot) -> None:
    with suppress(NotTrainedError):
        artist_model(snapshot)
        name_index(snapshot)
        playlist_model(snapshot)
