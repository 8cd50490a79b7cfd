"""Loads what a server's first visitor would otherwise wait for."""

from contextlib import suppress

from api.services.models import artist_model, playlist_model, track_model
from kg.errors import NotTrainedError
from kg.names.keeping import name_index
from kg.store.snapshot import Snapshot


def warm_up(snapshot: Snapshot) -> None:
    name_index(snapshot).load()
    with suppress(NotTrainedError):
        artist_model(snapshot)
        track_model(snapshot)
        playlist_model(snapshot)
