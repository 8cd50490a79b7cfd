"""Latency on HetRec with 8 clients, each asking about random listeners without a pause."""

import http.client
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode, urlsplit

from benchmarks.support import ask, hetrec_store, serving

CLIENTS, REQUESTS = 8, 100
TOP_15 = """SELECT ?rank ?name ?score WHERE {{
  ?list rec:for <{}> ; a ln:ArtistRecommendations ; olo:slot ?slot .
  ?slot olo:index ?rank ; ln:score ?score ; olo:item ?artist . ?artist rdfs:label ?name
}} ORDER BY ?rank"""


def timed(connection, method, path, body=None, headers=None):
    start = time.perf_counter()
    connection.request(method, path, body, headers or {})
    response = connection.getresponse()
    content = response.read()
    assert response.status in (200, 303), content
    return time.perf_counter() - start


def load(port, paths, accept):
    def client(own):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        return [timed(connection, "GET", path, headers={"Accept": accept}) for path in own]

    with ThreadPoolExecutor(CLIENTS) as clients:
        return [
            each
            for own in clients.map(client, [paths[n::CLIENTS] for n in range(CLIENTS)])
            for each in own
        ]


def main():
    with hetrec_store() as store, serving(store) as (port, token, _):
        time.sleep(2)  # The server loads its models as it starts.
        rows = ask("query", "SELECT ?who { [] rec:for ?who }", "--store", store)["results"][
            "bindings"
        ]
        listeners = sorted(row["who"]["value"] for row in rows)
        # No listener is asked about twice, so nothing is answered from a cache of pages.
        random.Random(0).shuffle(listeners)
        for name, accept, address in (
            ("listener pages", "text/html", lambda iri: urlsplit(iri).path),
            (
                "top-15 queries",
                "*/*",
                lambda iri: "/sparql?" + urlencode({"query": TOP_15.format(iri)}),
            ),
        ):
            load(port, list(map(address, listeners[-25 * CLIENTS :])), accept)
            seconds = load(port, list(map(address, listeners[: CLIENTS * REQUESTS])), accept)
            cuts = statistics.quantiles(seconds, n=20)
            print(f"{name}: median {1000 * cuts[9]:.0f} ms, 95% within {1000 * cuts[18]:.0f} ms")
        connection = http.client.HTTPConnection("127.0.0.1", port)
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        seconds = [
            timed(
                connection,
                "POST",
                f"/tell/{kind}",
                urlencode({"listener": who, "item": "Metallica", "tag": "jazz"}),
                headers,
            )
            + timed(
                connection, "GET", urlsplit(who).path, headers=headers | {"Accept": "text/html"}
            )
            for who in listeners[:10]
            for kind in ("tag", "dismissal")
        ]
        print(
            f"feedback, to the changed page: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s"
        )


if __name__ == "__main__":
    main()
