"""A real Subsonic server and a real player, on loopback."""

import contextlib
import json
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs

import requests

from tests.support import free_port, web_server

PASSWORDS = {"ann": "sésame & 100%", "bob": "hunter-two"}


class Supysonic:
    def __init__(self, state, music):
        self.music = music
        self._process = subprocess.Popen(
            [sys.executable, "-m", "tests.supysonic_server", state, music],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=Path(__file__).parent.parent,
        )
        self.url = f"http://127.0.0.1:{int(self._process.stdout.readline())}"

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._process.communicate()

    def scan(self):
        print(file=self._process.stdin, flush=True)
        self._process.stdout.readline()

    def call(self, method, user="ann", **fields):
        form = {"u": user, "p": PASSWORDS[user], "c": "tests", "v": "1.12.0", "f": "json"}
        response = requests.post(f"{self.url}/rest/{method}", form | fields, timeout=60)
        answer = response.json()["subsonic-response"]
        assert answer["status"] == "ok", answer
        return answer

    def song(self, title):
        return self.call("search3", query=title)["searchResult3"]["song"][0]["id"]

    def playlists(self, user="ann"):
        """The name, the id and the songs' titles of each of the user's own."""
        listed = self.call("getPlaylists", user)["playlists"].get("playlist", [])
        whole = [self.call("getPlaylist", user, id=each["id"])["playlist"] for each in listed]
        return [
            (each["name"], each["id"], [song["title"] for song in each.get("entry", [])])
            for each in whole
            if each["owner"] == user
        ]

    def clear(self):
        for user in PASSWORDS:
            for _, id, _ in self.playlists(user):
                self.call("deletePlaylist", user, id=id)
        starred = self.call("getStarred2")["starred2"]
        for kind, field in ("song", "id"), ("album", "albumId"):
            for each in starred.get(kind, []):
                self.call("unstar", **{field: each["id"]})


def in_front_of(server, change):
    """A proxy. `change(method, fields, answer)` may edit the answer, or give a whole response."""

    def respond(request, body):
        fields = {name: own[-1] for name, own in parse_qs(body.decode()).items()}
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        answer = requests.post(server.url + request.path, body, headers=headers, timeout=60).json()
        method = request.path.rpartition("/")[2].removesuffix(".view")
        changed = change(method, fields, answer["subsonic-response"])
        return changed or (200, {}, json.dumps(answer).encode())

    return web_server(respond)


class Mpd:
    def __init__(self, state, music):
        self.playlists, port = state / "playlists", free_port()
        self.playlists.mkdir(parents=True)
        (state / "mpd.conf").write_text(
            f'''music_directory "{music}"
            playlist_directory "{self.playlists}"
            db_file "{state}/database"
            bind_to_address "127.0.0.1"
            port "{port}"
            zeroconf_enabled "no"
            audio_output {{
                type "null"
                name "none"
            }}
            '''
        )
        self._process = subprocess.Popen(
            ["mpd", "--no-daemon", state / "mpd.conf"], stderr=subprocess.DEVNULL
        )
        self._port = port

    def __enter__(self):
        while self._process.poll() is None:
            with contextlib.suppress(ConnectionRefusedError):
                self._socket = socket.create_connection(("127.0.0.1", self._port))
                break
            time.sleep(0.02)
        self._lines = self._socket.makefile("rw", encoding="utf-8", newline="\n")
        self._lines.readline()
        self.ask("update")
        while "updating_db" in dict(self.ask("status")):
            time.sleep(0.02)
        return self

    def __exit__(self, *error):
        self._socket.close()
        self._process.terminate()
        self._process.wait()

    def ask(self, command):
        print(command, file=self._lines, flush=True)
        pairs = []
        while (line := self._lines.readline().removesuffix("\n")) != "OK":
            assert line and not line.startswith("ACK"), line
            pairs.append(tuple(line.split(": ", 1)))
        return pairs

    def queued(self, playlist):
        """The titles that mpd itself read from the files that it found."""
        self.ask("clear")
        self.ask(f"load {playlist}")
        return [value for name, value in self.ask("playlistinfo") if name == "Title"]
