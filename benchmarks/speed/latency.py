"""Times pages and queries on HetRec, with 8 clients that never pause.

    python -m benchmarks latency [listeners] [members] [functions]

`listeners` asks about HetRec's own listeners, without a token. `members` adds 200 members, who each
ask about themselves. A member has one HetRec listener's play counts, and 100 made-up listens of
those artists. Of every ten members, seven are private, two anonymous and one public. `functions` has one
client score every artist with `lnf:score`, each time for another listener.
"""

import random
import statistics
import sys
import time
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode, urlsplit

from benchmarks.commands import ask, run, serving
from benchmarks.datasets import hetrec_store
from benchmarks.speed.timing import connect, spread, timed, under_load
from linernotes.kg.extraction.activity import Activity
from linernotes.kg.formats.records import Clock, Listen, Plays, Ref, track_of
from linernotes.kg.formats.report import Report
from linernotes.kg.identity import HERE, listener_iri
from linernotes.kg.log.actions import Share
from linernotes.kg.log.entry import Entry, Kind, Part
from linernotes.kg.names import labels_of
from linernotes.kg.store.folder import DEFAULT_BASE
from linernotes.kg.store.reading.lookups import grouped
from linernotes.services.accounts.tokens import Scope, Tokens
from linernotes.services.stores import open_store
from linernotes.services.training.apply_log import record

TOP_15 = """SELECT ?rank ?name ?score WHERE {{
  ?list rec:for <{}> ; a ln:ArtistRecommendations ; olo:slot ?slot .
  ?slot olo:index ?rank ; ln:score ?score ; olo:item ?artist . ?artist rdfs:label ?name
}} ORDER BY ?rank"""
ALL_SCORES = """SELECT ?artist ?score WHERE {{
  ?artist a mo:MusicArtist . BIND (lnf:score(?artist, <{}>) AS ?score)
}} ORDER BY DESC(?score) LIMIT 10"""
WARM_UP, MEASURED = 200, 800
"""How many of HetRec's listeners are asked about."""
MEMBERS = [Ref(f"member {number}") for number in range(200)]
LEVELS = ["private"] * 7 + ["anonymous"] * 2 + ["public"]
LATER_VISITS = 4
MIXES = "SELECT ?mix { ?mix a ln:Mix }"


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def page(listener, token=None):
    return urlsplit(listener).path, {"Accept": "text/html"} | bearer(token)


def top_15(listener, token=None):
    query = urlencode({"query": TOP_15.format(listener)})
    return f"/sparql?{query}", {"Accept": "*/*"} | bearer(token)


REQUESTS = {"pages": page, "top-15 queries": top_15}


def time_feedback(port, token, listeners):
    connection = connect(port)
    form = bearer(token) | {"Content-Type": "application/x-www-form-urlencoded"}
    times = []
    for listener in listeners:
        fields = urlencode({"listener": listener, "item": "Metallica", "tag": "jazz"})
        path, headers = page(listener, token)
        for kind in "tag", "dismissal":
            telling = timed(connection, "POST", f"/tell/{kind}", fields, form)
            times.append(telling + timed(connection, "GET", path, headers=headers))
    figures = f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s"
    print(f"From feedback to the changed page: {figures}")


def listeners():
    """Time requests about HetRec's listeners. None is asked about twice, so no answer is cached."""
    with hetrec_store() as store, serving(store) as (port, token, _):
        time.sleep(2)  # The server loads its models as it starts.
        answer = ask("query", "SELECT ?who { [] rec:for ?who }", "--store", store)
        people = sorted(row["who"]["value"] for row in answer["results"]["bindings"])
        random.Random(0).shuffle(people)
        for name, request in REQUESTS.items():
            under_load(port, [request(each) for each in people[-WARM_UP:]])
            times = under_load(port, [request(each) for each in people[:MEASURED]])
            print(f"Listeners' {name}: {spread(times)}", flush=True)
        time_feedback(port, token, people[:10])


def add_members(folder):
    store, pick, parts = open_store(str(folder)), random.Random(0), []
    with store.read() as snapshot:
        plays = grouped((row[0], row[1:]) for row in sorted(Activity(snapshot).plays))
        names = labels_of(snapshot, {artist for own in plays.values() for artist, _ in own})
    for number, (member, own) in enumerate(zip(MEMBERS, plays.values(), strict=False)):
        said = [Plays(member, Ref(names[artist]), count, "") for artist, count in own]
        for hour in range(100):
            track = track_of(f"Song {pick.randrange(10)}", names[pick.choice(own)[0]])
            moment = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=hour)
            said.append(Listen(member, track, moment, Clock.START_SECOND, 0))
        parts.append(Part([*said, Share(LEVELS[number % 10])], member))
    record(store, "an import", Entry(Kind.IMPORT, parts), Report())


def wait_for_mixes(store):
    """Wait until a new server has drawn every member's weekly mix, each of which is a write."""
    start = time.monotonic()
    while len(ask("query", MIXES, "--store", store)["results"]["bindings"]) < len(MEMBERS):
        time.sleep(10)
    print(f"The server drew the members' mixes within {time.monotonic() - start:.0f} s", flush=True)


def members():
    """Time each member's first request about themselves, and their later ones."""
    with hetrec_store(trained=False) as store:
        add_members(store)
        run("train", "--store", store)
        tokens = {
            listener_iri(DEFAULT_BASE, member): Tokens(store).issue(
                listener_iri(HERE, member), HERE, Scope.READ
            )
            for member in MEMBERS
        }
        with serving(store) as (port, _, _):
            wait_for_mixes(store)
            for name, request in REQUESTS.items():
                requests = [request(member, token) for member, token in tokens.items()]
                for visits, sent in ("first", requests), ("later", requests * LATER_VISITS):
                    times = under_load(port, sent)
                    print(f"Members' {name}, {visits} visits: {spread(times)}", flush=True)


def functions():
    """Time the scoring of all artists. The first query loads the engines into its worker."""
    with hetrec_store() as store, serving(store) as (port, token, _):
        answer = ask("query", "SELECT DISTINCT ?who { [] rec:for ?who }", "--store", store)
        people = sorted(row["who"]["value"] for row in answer["results"]["bindings"])
        queries = (ALL_SCORES.format(each) for each in random.Random(0).sample(people, 41))
        connection, headers = connect(port), {"Accept": "*/*"} | bearer(token)
        first, *later = (
            timed(connection, "GET", f"/sparql?{urlencode({'query': query})}", headers=headers)
            for query in queries
        )
        print(f"Scoring all artists: first {1000 * first:.0f} ms, then {spread(later)}")


PARTS = {"listeners": listeners, "members": members, "functions": functions}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
