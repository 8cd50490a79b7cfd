"""Times every command and every route, on a small store and on a large one, the worst first.

    python -m benchmarks.everything [STORE]

STORE is copied, and takes the place of the large one: slices of lfm2b-10k and of WFMU's plays. Each
store gets a member with plays, playlists, ratings and a library, who is the one asked about. It
fails at once on a command or a route that has no sample here.

A floor is what Oxigraph alone takes for the same triples or the same query. A route that starts
a job is timed to its answer; the job's work is that of a command.
"""

import csv
import io
import re
import shutil
import statistics
import sys
import tempfile
import time
import zipfile
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from api.cli.main import COMMANDS
from api.cli.terminal import say, say_table
from api.services.invite import invite
from api.services.status import graph_sizes, unnamed_size
from api.services.stores import open_store
from api.web.app import create_app
from benchmarks.support import run
from benchmarks.track_splits import lfm2b_table, wfmu_table
from kg.graphs import role_of
from ontology.namespaces import PREFIXES
from tests.audio_files import write_audio
from tests.kg.sources.dbpedia import endpoint
from tests.processes import launched
from tests.scrobble_services import Clock, FakeListenBrainz, Play
from tests.support import PASSWORD, Cli, Served, hetrec_files, serving_folder, web_server

BACKGROUND_ROWS, WFMU_ROWS = 40_000, 15_000
MEMBER, GUEST = "Bench Member", "Passing Guest"
QUERY = """SELECT ?artist (SUM(?plays) AS ?all) { [] co:object ?artist ; co:count ?plays }
    GROUP BY ?artist ORDER BY DESC(?all) LIMIT 10"""
SOME_ARTISTS = """SELECT ?name { { SELECT ?artist { [] co:object ?artist } LIMIT 5000 }
    ?artist rdfs:label ?name } GROUP BY ?name ORDER BY DESC(COUNT(*)) ?name LIMIT 12"""
TRIPLE, GRAPH = "<urn:bench:a> <urn:bench:b> {} .", "urn:bench:graph"
RECORDING = "00000000-0000-4000-8000-000000000001"
SAMPLED = 50_000
"""Triples on which the rates of reading and of loading are measured."""
REPEATS = 3


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def write_table(file, rows):
    file.parent.mkdir(exist_ok=True)
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return file


class Scene:
    """A store, the files for its member, and stand-ins on loopback for what is fetched."""

    def __init__(self, folder, stack):
        self.folder, self.cli = folder, Cli(folder / "store")
        self.artists = self.cli.column(SOME_ARTISTS)
        self.artist, songs = self.artists[0], list(enumerate(self.artists))
        plays = [(artist, f"Song {n}", 20 - n) for n, artist in songs[:6]]
        write_table(folder / "own/plays.csv", [("artist", "track", "count"), *plays])
        lists = [(f"dj {n // 3}", f"Bench {n // 3}", name, f"Song {n}") for n, name in songs]
        lists += [
            (f"dj {n // 3}", f"Bench {n // 3}", self.artist, "Song 0") for n, _ in songs[3::3]
        ]
        write_table(folder / "shared/lists.csv", [("user", "playlist", "artist", "track"), *lists])
        rated = [
            (f"dj {n}", f"Record {m}", self.artists[m], 1 + (n + m) % 5)
            for n in range(4)
            for m in range(4)
        ]
        write_table(folder / "ratings.csv", [("user", "album", "artist", "rating"), *rated])
        for n, artist in songs:
            write_audio(folder / f"music/{n}.flac", artist=artist, title=f"Song {n}")
        with zipfile.ZipFile(folder / "hetrec2011-lastfm-2k.zip", "w") as archive:
            for name, content in hetrec_files().items():
                archive.writestr(name, content)
        service = FakeListenBrainz(Clock())
        service.limit, service.plays = 1000, [Play(1_600_000_000, self.artist, "Song 0")]
        self.listenbrainz = stack.enter_context(web_server(service.respond)).url
        self.mirror = stack.enter_context(serving_folder(folder)).url
        self.linked_data = stack.enter_context(endpoint(ox.Store()))

    def iri(self, label):
        return self.cli.iri(label)

    def last_entry(self):
        return self.cli.json("log", "-n", 1)["id"]


BEFORE_SERVING = {
    "fetch": lambda s: ["hetrec", "--mirror", s.mirror],
    "import": lambda s: [s.folder / "own", "--user", MEMBER],
    "import, playlists": lambda s: [s.folder / "shared"],
    "import, ratings": lambda s: [s.folder / "ratings.csv"],
    "import, a library": lambda s: [s.folder / "music"],
    "connect": lambda s: ["listenbrainz", "rj", "--user", MEMBER, "--address", s.listenbrainz],
    "enrich": lambda s: [s.linked_data, "--mapping", s.folder / "mapping.csv"],
    "train": lambda s: [],
    "connections": lambda s: [],
    "libraries": lambda s: [],
    "recommend": lambda s: [MEMBER],
    "recommend, tracks": lambda s: [MEMBER, "--kind", "tracks", "-n", 30],
    "recommend, --like": lambda s: ["--like", s.iri(s.artist)],
    "recommend, --all": lambda s: ["--all", "--json"],
    "explain": lambda s: [MEMBER, s.iri(s.artists[-1])],
    "predict": lambda s: ["dj 0", s.iri("Record 1")],
    "mix": lambda s: [MEMBER],
    "compose": lambda s: [MEMBER],
    "evaluate": lambda s: ["--kind", "artists", "--engine", "blend", "--folds", 1],
    "tune": lambda s: ["--kind", "artists", "--engine", "mf", "--budget", 1],
    "query": lambda s: [QUERY],
    "status": lambda s: [],
    "check": lambda s: [],
    "export": lambda s: [s.folder / "all.nq"],
    "export, --user": lambda s: [s.folder / "own.ttl", "--user", MEMBER],
    "log": lambda s: [],
    "update": lambda s: [f"INSERT DATA {{ {TRIPLE.format(0)} }}"],
    "undo": lambda s: [s.last_entry(), "--yes"],
    "invite": lambda s: [GUEST],
    "token": lambda s: [MEMBER],
    "share": lambda s: [MEMBER, "anonymous"],
}
AFTER_SERVING = {
    "forget": lambda s: [MEMBER, "--yes"],
    "rebase": lambda s: ["https://music.example/"],
}
APART = "demo", "serve"


class Visit:
    """The member's browser and the operator's scripts, with what the routes' addresses need."""

    def __init__(self, scene, operator):
        self.scene, self.operator = scene, operator
        self.member, self.guest = operator.member(MEMBER), operator.member(GUEST)
        self.me, self.artist, self.other, self.playlist, self.friend = map(
            scene.iri, (MEMBER, scene.artist, scene.artists[-1], "Bench 1", "dj 0")
        )
        self.album = scene.iri("Record 1")
        self.token = {"Authorization": f"Token {scene.cli.json('token', MEMBER)['token']}"}
        self.code = invite(open_store(str(scene.cli.store)), "Newly Invited").secret
        scene.cli("update", f"INSERT DATA {{ {TRIPLE.format(0)} }}")
        self.entry = scene.last_entry()
        self.led_to = {}
        """Where each route's answer sent the browser."""

    def page(self, path, **query):
        return self.member.get(path, "text/html", **query)

    def tell(self, what, item, **fields):
        return self.member.post(f"tell/{what}", listener=self.me, item=item, **fields)

    def graph(self, method, path, value=0):
        body = None if method in ("GET", "DELETE") else TRIPLE.format(value)
        return self.operator.request(method, path, {"Content-Type": "text/turtle"}, data=body)

    def as_player(self, path):
        return self.operator.stranger.get(f"1/{path}", "*/*", self.token)

    def love(self):
        body = {"recording_mbid": RECORDING, "score": 1}
        path = "1/feedback/recording-feedback"
        return self.operator.stranger.request("POST", path, self.token, json=body)

    def weekly_mix(self):
        made = self.as_player(f"user/{MEMBER}/playlists/createdfor").json()["playlists"][0]
        return self.as_player(f"playlist/{made['playlist']['identifier'].rpartition('/')[2]}")

    def listen(self):
        metadata = {"artist_name": self.scene.artist, "track_name": "A New Song"}
        metadata["additional_info"] = {"recording_mbid": RECORDING}
        payload = [{"listened_at": 1_700_000_000, "track_metadata": metadata}]
        body = {"listen_type": "single", "payload": payload}
        return self.operator.stranger.request("POST", "1/submit-listens", self.token, json=body)

    def upload(self):
        fields = {"key": self.member.key, "listener": self.me}
        files = [("files", ("more.csv", "artist,count\nBench Band,3\n"))]
        return self.member.request("POST", "tell/upload", data=fields, files=files)


def _passwords(password):
    return {"password": password, "again": password}


_GRAPH_STORE = {"/store": f"store?graph={GRAPH}", "/store/<path:path>": "store/bench"}
_OF_PLAYERS = (
    *("user/{}/listens", "user/{}/listen-count", "user/{}/playing-now"),
    *("user/{}/playlists/createdfor", "feedback/user/{}/get-feedback"),
)
_UNDO = "/log/<int(max=9007199254740991):id>/undo"
ROUTES = {
    "GET /static/<path:filename>": lambda v: v.page("static/style.css"),
    "GET /": lambda v: v.page(""),
    "GET /id/<path:path>": lambda v: v.page(v.me),
    "GET /id/<path:path>, an artist": lambda v: v.page(v.artist),
    "GET /id/<path:path>, a playlist": lambda v: v.page(v.playlist),
    "GET /id/<path:path>, as Turtle": lambda v: v.member.get(v.artist, "text/turtle"),
    "GET /describe": lambda v: v.page("describe", iri=v.other),
    "GET /search": lambda v: v.page("search", q="the"),
    "GET /list": lambda v: v.page("list", name="listeners"),
    "GET /like": lambda v: v.page("like", artist=v.artist),
    "GET /why": lambda v: v.page("why", listener=v.me, item=v.other),
    "GET /mix": lambda v: v.page("mix", listener=v.me, seed=1),
    "GET /me": lambda v: v.page("me"),
    "GET /account": lambda v: v.page("account"),
    "GET /account/export": lambda v: v.page("account/export"),
    "GET /account/leave": lambda v: v.page("account/leave"),
    "GET /members": lambda v: v.operator.get("members"),
    "GET /server": lambda v: v.operator.get("server"),
    "GET /log": lambda v: v.page("log"),
    "GET /uploads": lambda v: v.page("uploads"),
    "GET /sign-in": lambda v: v.operator.stranger.get("sign-in"),
    "GET /join": lambda v: v.operator.stranger.get("join", code=v.code),
    "GET /.well-known/void": lambda v: v.member.get(".well-known/void"),
    "GET /ontology": lambda v: v.page("ontology"),
    "GET /shapes": lambda v: v.member.get("shapes"),
    "GET /dump.nq.gz": lambda v: v.operator.get("dump.nq.gz"),
    "GET /sparql": lambda v: v.member.get("sparql", query=QUERY),
    "POST /sparql": lambda v: v.member.ask(QUERY),
    "GET /query": lambda v: v.page("query", query=QUERY),
    "GET /query.<any(csv, tsv):format>": lambda v: v.member.get("query.csv", query=QUERY),
    "GET /api/openapi.json": lambda v: v.member.get("api/openapi.json"),
    "GET /api/recommend": lambda v: v.member.get("api/recommend", user=v.me, n=30),
    "GET /api/predict": lambda v: v.member.get("api/predict", user=v.friend, playlist=v.album),
    "GET /api/compose": lambda v: v.member.get("api/compose", like=v.playlist),
    "GET /api/mix": lambda v: v.member.get("api/mix", user=v.me, seed=2),
    "GET /1/validate-token": lambda v: v.as_player("validate-token"),
    **{
        f"GET /1/{path.format('<path:name>')}": lambda v, path=path: v.as_player(
            path.format(MEMBER)
        )
        for path in _OF_PLAYERS
    },
    "GET /1/playlist/<id>": Visit.weekly_mix,
    "POST /1/submit-listens": Visit.listen,
    "POST /api/rate": lambda v: v.operator.request(
        "POST", "api/rate", json={"user": v.me, "playlist": v.playlist, "overall": 4}
    ),
    "POST /tell/rating": lambda v: v.tell("rating", v.playlist, overall=5),
    "POST /tell/weights": lambda v: v.tell("weights", "", overall=0.5),
    "POST /tell/tag": lambda v: v.tell("tag", v.artist, tag="benched"),
    "POST /tell/dismissal": lambda v: v.tell("dismissal", v.other),
    "POST /tell/ignoring": lambda v: v.tell("ignoring", v.artist),
    "POST /tell/friend": lambda v: v.tell("friend", v.friend),
    **{
        f"{method} {rule}": lambda v, method=method, path=path, n=n: v.graph(method, path, n)
        for rule, path in _GRAPH_STORE.items()
        for n, method in enumerate(("PUT", "POST", "GET", "DELETE"))
    },
    "POST /1/feedback/recording-feedback": Visit.love,
    "POST /tell/upload": Visit.upload,
    "GET /uploads/<id>": lambda v: v.page(v.led_to["POST /tell/upload"]),
    "POST /uploads/<id>": lambda v: v.member.post(v.led_to["POST /tell/upload"]),
    f"GET {_UNDO}": lambda v: v.operator.get(f"log/{v.entry}/undo"),
    f"POST {_UNDO}": lambda v: v.operator.post(f"log/{v.entry}/undo"),
    "POST /account/sharing": lambda v: v.member.post("account/sharing", level="public"),
    "GET /jobs/<id>": lambda v: v.page(v.led_to["POST /account/sharing"]),
    "POST /account/token": lambda v: v.member.post("account/token", scope="read", label="Bench"),
    "POST /account/disconnect": lambda v: v.member.post(
        "account/disconnect", service="listenbrainz"
    ),
    "POST /members/invitation": lambda v: v.operator.post("members/invitation", name="One More"),
    "POST /join": lambda v: v.operator.stranger.post("join", code=v.code, **_passwords(PASSWORD)),
    "POST /sign-in": lambda v: v.operator.stranger.post("sign-in", name=MEMBER, password=PASSWORD),
    "POST /sign-out": lambda v: v.guest.post("sign-out"),
    "POST /account/password": lambda v: v.member.post(
        "account/password", current=PASSWORD, **_passwords(PASSWORD[::-1])
    ),
    "POST /server/fetch": lambda v: v.operator.post(
        "server/fetch", name="hetrec", mirror=v.scene.mirror, agreed="yes"
    ),
    "POST /server/train": lambda v: v.operator.post("server/train"),
    "POST /account/leave": lambda v: v.operator.post("account/leave", listener=GUEST, sure="yes"),
    "GET /goodbye/<id>": lambda v: v.operator.get(v.led_to["POST /account/leave"]),
}
"""In this order. The server is stopped before the last three jobs have ended."""
_AWAITED = "POST /tell/upload", f"POST {_UNDO}", "POST /account/sharing"
_ONCE = "GET /dump.nq.gz"


def require_samples():
    routes = {
        f"{method} {rule.rule}"
        for rule in create_app(None).url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    commands = {name.partition(",")[0] for name in (*BEFORE_SERVING, *AFTER_SERVING, *APART)}
    if missing := sorted((COMMANDS.keys() - commands) | (routes - ROUTES.keys())):
        sys.exit(f"{__file__} has no sample for: {', '.join(missing)}")


class Timing(NamedTuple):
    first: float
    again: float | None = None


def time_commands(scene, samples):
    return {
        name: Timing(
            run(name.partition(",")[0], *sample(scene), "--store", scene.cli.store).seconds
        )
        for name, sample in samples.items()
    }


def time_routes(scene):
    start = time.perf_counter()
    with Served(scene.cli, start=launched) as operator:
        timings, visit = {"serve": Timing(time.perf_counter() - start)}, Visit(scene, operator)

        def ask(name):
            answer = ROUTES[name](visit)
            if not answer.ok:
                sys.exit(f"{name}: {answer.status_code} {re.sub('<[^>]*>', '', answer.text)}")
            visit.led_to[name] = answer.headers.get("Location")

        for name in ROUTES:
            repeats = REPEATS if name.startswith("GET") and name != _ONCE else 0
            first, *later = (seconds(lambda: ask(name)) for _ in range(1 + repeats))  # noqa: B023
            timings[name] = Timing(first, statistics.median(later) if later else None)
            if name in _AWAITED:
                operator.when_done(visit.led_to[name])
    return timings


def floors_in(scene):
    with scene.cli.read() as snapshot:
        sizes, facts = graph_sizes(snapshot), snapshot.fact_graphs()
        triples = sum(sizes.values()) + unnamed_size(snapshot)
        database = ox.Store.read_only(str(snapshot.folder / "graph"))
        sample = io.BytesIO()
        quads = islice(database.quads_for_pattern(None, None, None, facts[0]), SAMPLED)
        reading = seconds(lambda: ox.serialize(quads, sample, ox.RdfFormat.N_QUADS))
        query = seconds(lambda: list(database.query(QUERY, prefixes=PREFIXES, default_graph=facts)))
        scan = seconds(lambda: len(database))
    bare = ox.Store(scene.folder / "bare")
    loading = seconds(lambda: bare.bulk_load(sample.getvalue(), ox.RdfFormat.N_QUADS, lenient=True))
    share = triples / len(bare)
    results = sum(size for name, size in sizes.items() if role_of(name) == "results") / len(bare)
    queries = "query", *(name for name in ROUTES if "/sparql" in name or "/query" in name)
    return triples, {
        **dict.fromkeys(queries, query),
        **dict.fromkeys(("forget", "rebase"), loading * share),
        "train": loading * results,
        "check": scan,
        "GET /dump.nq.gz": reading * share,
    }


def measure(folder):
    with ExitStack() as stack:
        scene = Scene(folder, stack)
        mapping = [("artist", "iri"), (scene.iri(scene.artist), "http://dbpedia.org/resource/A")]
        write_table(folder / "mapping.csv", mapping)
        timings = time_commands(scene, BEFORE_SERVING)
        triples, floors = floors_in(scene)
        timings |= time_routes(scene) | time_commands(scene, AFTER_SERVING)
    return triples, timings, floors


def make_small(folder):
    (folder / "files").mkdir(parents=True)
    for name, content in hetrec_files().items():
        (folder / "files" / name).write_bytes(content)
    run("import", folder / "files", "--store", folder / "store")
    return folder


def make_large(folder):
    folder.mkdir()
    if sys.argv[1:]:
        shutil.copytree(sys.argv[1], folder / "store")
        return folder
    for name, rows, *options in (
        ("lfm2b.csv", lfm2b_table()[:BACKGROUND_ROWS], "--background"),
        ("wfmu.csv", wfmu_table()[:WFMU_ROWS]),
    ):
        run("import", write_table(folder / name, rows), *options, "--store", folder / "store")
    return folder


def main():
    require_samples()
    with tempfile.TemporaryDirectory() as scratch:
        few, small, _ = measure(make_small(Path(scratch, "small")))
        many, large, floors = measure(make_large(Path(scratch, "large")))
        demo = run("demo", "--no-serve", "--store", Path(scratch, "demo")).seconds
    start_up = run("--help").seconds

    def cell(value):
        return "" if value is None else f"{value:.3f}"

    say(f"Seconds, on {few:,} triples and on {many:,}. demo: {demo:.1f}. --help: {start_up:.2f}.")
    for is_route in False, True:
        names = [name for name in large if (name in ROUTES) == is_route]
        names.sort(key=lambda name: floors.get(name, 0) - large[name].first)
        rows = [
            [name, *map(cell, (small[name].first, *large[name], floors.get(name)))]
            for name in names
        ]
        say("")
        say_table(["route" if is_route else "command", "small", "large", "again", "floor"], rows)


if __name__ == "__main__":
    main()
