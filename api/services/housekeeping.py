"""What a server sees to by itself: training, and deleting what has expired."""

import logging
import time

from api.services.jobs import Jobs
from api.services.self_training import train_if_due
from api.services.waiting_uploads import Uploads
from kg.errors import UserError
from kg.store.embedded import Store

PAUSE, SWEEP_PAUSE, PAUSE_AFTER_ERROR = 3, 600, 600
"""Seconds."""


def keep_house(store: Store, trains: bool) -> None:
    """For a server's whole life."""
    next_sweep = time.monotonic()
    while True:
        try:
            if time.monotonic() >= next_sweep:
                next_sweep = time.monotonic() + SWEEP_PAUSE
                Jobs(store.folder).sweep()
                Uploads(store.folder).sweep()
            if trains:
                train_if_due(store)
        except (UserError, OSError) as error:
            logging.getLogger(__name__).warning("Training and tidying up must wait: %s", error)
            time.sleep(PAUSE_AFTER_ERROR)
        time.sleep(PAUSE)
