"""Whether a store may be read without a token, worked out once for each state of its facts."""

import hashlib
import json
import threading
from contextlib import suppress

from kg.files import replacing
from kg.sources import public
from kg.store.embedded import Store
from kg.store.lookups import remembered
from kg.store.snapshot import Snapshot


class Openness:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._file = store.folder / "openness.json"
        self._reading = threading.Lock()
        self.is_open = remembered(self._is_open)

    def _state(self, snapshot: Snapshot) -> list[str | int]:
        known = hashlib.sha256(public.KNOWN_FILE.read_bytes()).hexdigest()
        return [known, snapshot.revision, snapshot.state.applied]

    def _is_open(self, snapshot: Snapshot) -> bool:
        if not public.may_be_public(snapshot):
            return False
        state = self._state(snapshot)
        with self._reading:
            with suppress(OSError, ValueError, KeyError, TypeError):
                kept = json.loads(self._file.read_bytes())
                if kept["state"] == state:
                    return kept["open"] is True
            is_open = public.is_public(snapshot)
            with suppress(OSError), replacing(self._file) as file:
                file.write(json.dumps({"state": state, "open": is_open}).encode())
        return is_open
