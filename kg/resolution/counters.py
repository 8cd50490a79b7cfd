"""The counters that single listens add up to: one for each listener and artist."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

import pyoxigraph as ox

from kg.identity import digest, local
from kg.store.interface import Draft
from ontology.namespaces import CO, IRI, LN
from ontology.syntax import triple


class ListenCounters:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._iris: dict[tuple[IRI, IRI], IRI] = {}
        self._added: Counter[IRI] = Counter()
        self._latest: dict[IRI, datetime] = {}

    def count(self, listener: IRI, artist: IRI, time: datetime | None) -> IRI:
        """Count one more listen, and return the counter that it is in."""
        counter = self._iris.get((listener, artist))
        if counter is None:
            base = self._draft.base
            counter = IRI(
                f"{base}plays/{digest(local(listener, base), local(artist, base), 'listens', '')}"
            )
            self._iris[listener, artist] = counter
        self._added[counter] += 1
        if time and time > self._latest.setdefault(counter, time):
            self._latest[counter] = time
        return counter

    def lines(self, stale: list[ox.Quad]) -> Iterator[str]:
        """The counters with their stored counts raised. The outdated values join `stale`."""
        for (listener, artist), counter in self._iris.items():
            total, latest = self._added[counter], self._latest.get(counter)
            for quad in self._draft.about(counter):
                value = quad.object.value if isinstance(quad.object, ox.Literal) else ""
                if quad.predicate.value == CO.count:
                    total += int(value)
                    stale.append(quad)
                elif quad.predicate.value == LN.lastPlayed and latest:
                    if datetime.fromisoformat(value) < latest:
                        stale.append(quad)
                    else:
                        latest = None
            yield triple(counter, LN.listener, listener)
            yield triple(counter, CO.object, artist)
            yield triple(counter, CO.count, total)
            if latest:
                yield triple(counter, LN.lastPlayed, latest)
