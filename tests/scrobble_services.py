"""Stand-ins for ListenBrainz and Last.fm on loopback, which behave as their documents say."""

import json
import math
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

SECRET = "s3cr3t-0f-the-service"


class Play(NamedTuple):
    time: int
    artist: str
    title: str


class Clock:
    """Shared by a client and a service, so that waiting takes no time."""

    now = 0.0

    def sleep(self, seconds):
        self.now += seconds


def as_json(status, value, headers=None):
    return status, headers or {}, json.dumps(value).encode()


class Service:
    """`faults` has, by a request's number, an answer to give or a function to call first."""

    def __init__(self, clock):
        self.clock, self.plays, self.account, self.secret = clock, [], "rj", SECRET
        self.faults, self.times, self.secrets, self.sent, self.refusals = {}, [], [], 0, 0

    def respond(self, request, body):
        assert request.headers["User-Agent"].startswith("linernotes/")
        self.times.append(self.clock.now)
        fault = self.faults.get(len(self.times))
        if answer := fault() if callable(fault) else fault:
            return answer
        address = urlsplit(request.path)
        return self.answer(address.path, dict(parse_qsl(address.query)), request.headers)

    def fail(self, answer, times=1, after=0):
        first = len(self.times) + after + 1
        self.faults = dict.fromkeys(range(first, first + times), answer)

    def newest_first(self, after, before):
        """The order within a second differs from one request to the next, as a database's may."""
        plays = self.plays[:: 1 if len(self.times) % 2 or self.is_stable else -1]
        return sorted((p for p in plays if after < p.time < before), key=lambda p: -p.time)


class FakeListenBrainz(Service):
    name, variable, is_stable = "listenbrainz", "LINERNOTES_LISTENBRAINZ_TOKEN", False
    most, limit, window = 1000, 3, 10

    def answer(self, path, query, headers):
        start = self.clock.now // self.window * self.window
        remaining = self.limit - sum(time >= start for time in self.times)
        limits = {
            "X-RateLimit-Remaining": max(0, remaining),
            "X-RateLimit-Reset-In": int(start + self.window - self.clock.now),
        }
        self.secrets.append(token := headers.get("Authorization"))
        if remaining < 0:
            self.refusals += 1
            return as_json(429, {"code": 429, "error": "Too many requests"}, limits)
        if token not in (None, f"Token {self.secret}"):
            return as_json(401, {"code": 401, "error": f"Invalid: {token}"}, limits)
        if [unquote(step) for step in path.split("/")] != [
            "",
            "1",
            "user",
            self.account,
            "listens",
        ]:
            return as_json(404, {"code": 404, "error": "Cannot find user"}, limits)
        plays = self.newest_first(-1, int(query.get("max_ts", 0)) or math.inf)
        listens = [
            {"listened_at": time, "track_metadata": {"artist_name": artist, "track_name": title}}
            for time, artist, title in plays[: min(int(query.get("count", 25)), self.most)]
        ]
        self.sent += len(listens)
        return as_json(200, {"payload": {"count": len(listens), "listens": listens}}, limits)


def scrobble(play):
    time, artist, title = play
    row = {"artist": {"mbid": "", "#text": artist}, "album": {"mbid": "", "#text": ""}}
    when = {"@attr": {"nowplaying": "true"}} if time is None else {"date": {"uts": str(time)}}
    return row | {"name": title, "mbid": ""} | when


def lastfm_page(plays, user="rj", page=1, pages=1, total=None):
    rows = list(map(scrobble, plays))
    numbers = {"page": page, "totalPages": pages, "total": len(rows) if total is None else total}
    about = {"user": user} | {key: str(number) for key, number in numbers.items()}
    return {"recenttracks": {"track": rows[0] if len(rows) == 1 else rows, "@attr": about}}


class FakeLastfm(Service):
    name, variable, is_stable = "lastfm", "LINERNOTES_LASTFM_KEY", True
    most, is_private = 200, False
    reach = 0
    """1 if `from` and `to` are to include their own second."""

    def answer(self, path, query, headers):
        assert (path, query["method"], query["format"]) == ("/2.0/", "user.getrecenttracks", "json")
        self.secrets.append(query["api_key"])
        if sum(time > self.clock.now - 1 for time in self.times) > 5:
            self.refusals += 1
            return as_json(429, {"error": 29, "message": "Rate limit exceeded"})
        if query["api_key"] != self.secret:
            return as_json(403, {"error": 10, "message": f"Invalid: {query['api_key']}"})
        if query["user"] != self.account:
            return as_json(404, {"error": 6, "message": "User not found"})
        if self.is_private:
            return as_json(403, {"error": 17, "message": "Login: User required to be logged in"})
        plays = self.newest_first(
            int(query.get("from", -1)) - self.reach, float(query.get("to", "inf")) + self.reach
        )
        size, number = min(int(query["limit"]), self.most), int(query["page"])
        shown = plays[(number - 1) * size : number * size]
        self.sent += len(shown)
        playing = Play(None, "Still Playing", "Not Over")
        pages = math.ceil(len(plays) / size)
        return as_json(200, lastfm_page([playing, *shown], self.account, number, pages, len(plays)))
