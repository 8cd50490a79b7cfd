"""A disposable process that answers queries from outside: one line of JSON in, one answer out.

The engine has no time-out and can be crashed, so the limits are the operating system's.
"""

import io
import json
import resource
import signal
import sys
from contextlib import suppress
from typing import Any

import pyoxigraph as ox

from api.services.stores import open_store
from api.web.limits import MIB, Limits
from kg.errors import UserError
from kg.store.snapshot import Snapshot
from kg.wellformed import NotXmlError, require_well_formed
from ontology.namespaces import PREFIXES


class _Capped(io.BytesIO):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit, self.overflowed = limit, False

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._limit:
            self.overflowed = True
            raise OSError("the result is too large")
        return super().write(data)


def _answer(snapshot: Snapshot, job: dict[str, Any], limits: Limits) -> tuple[int, str, bytes]:
    """A status, a media type, and the whole result or else what went wrong."""
    out = _Capped(limits.result_bytes)
    try:
        answer = snapshot.answer(job["query"], job["default_graphs"], job["named_graphs"])
        form = {ox.QueryTriples: "graph", ox.QueryBoolean: "boolean"}.get(type(answer), "table")
        media = job["media"][form]
        if media is None:
            return 406, form, b""
        if isinstance(answer, ox.QueryTriples):
            ox.serialize(answer, out, ox.RdfFormat.from_media_type(media), prefixes=PREFIXES)
        else:
            answer.serialize(out, ox.QueryResultsFormat.from_media_type(media))
        if media.endswith("xml"):
            require_well_formed(out.getvalue())
    except NotXmlError as error:
        return 422, "", str(error).encode()
    except (UserError, OSError, RuntimeError, ValueError) as error:
        if out.overflowed:
            limit = f"{limits.result_bytes / MIB:g} MiB"
            return 422, "", f"The result is over {limit}. Use LIMIT, or the dump.".encode()
        return 400, "", str(error).encode()
    return 200, media, out.getvalue()


def main() -> None:
    store, limits = open_store(sys.argv[1]), Limits(**json.loads(sys.argv[2]))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS refuses this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.memory_bytes, limits.memory_bytes))
    for line in sys.stdin.buffer:
        with store.read_at_once() as snapshot:
            # With no handler, the alarm ends the process even in the middle of the engine's code.
            signal.setitimer(signal.ITIMER_REAL, limits.seconds)
            status, media, body = _answer(snapshot, json.loads(line), limits)
            signal.setitimer(signal.ITIMER_REAL, 0)
        sys.stdout.buffer.write(json.dumps([status, media, len(body)]).encode() + b"\n" + body)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
