"""Scans 50,000 audio files, scans them again, and draws mixes from 100,000 tracks.

The files are a second of silence each, with tags, and are read from the system's cache. The
listening is simulated, so only the times mean anything. `python -m benchmarks library N` takes
folders of N files.
"""

import random
import shutil
import statistics
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import requests
from tinytag import TinyTag

from benchmarks.commands import run, serving
from benchmarks.speed.timing import seconds
from tests.audio_files import FORMATS, write_audio

PER_ALBUM, PER_ARTIST, LISTENS, OTHERS, EACH = 10, 20, 20_000, 300, 300
GENRES = [
    "Bebop",
    "Hard Bop",
    "Heavy Metal",
    "Indie Rock",
    "Techno",
    "Soul",
    "Folk",
    "Hip Hop",
    "Ambient",
    "Reggae",
]
ASKED = {
    "default": {},
    "--like": {"like": "Artist 000007"},
    "--genre --decade": {"genre": "jazz", "decade": "1960s", "style": "discover"},
    "--where": {"where": "?track mo:track_number 1"},
}


def names(track):
    return f"Artist {track // PER_ARTIST:06}", f"Song {track:06}"


def write_library(folder, tracks):
    for track in tracks:
        (artist, title), album = names(track), track // PER_ALBUM
        write_audio(
            folder / artist / f"Album {album}" / f"{title}.{FORMATS[album % len(FORMATS)]}",
            artist=artist,
            title=title,
            album=f"Album {album}",
            genre=GENRES[track // PER_ARTIST % len(GENRES)],
            date=1950 + album % 73,
            tracknumber=1 + track % PER_ALBUM,
        )
    return folder


def write_listening(folder, size):
    chance, now = random.Random(0), datetime.now(UTC)

    def played():
        return ",".join(names(int(size * chance.random() ** 3)))

    others = [
        f"u{user},{played()},{chance.randint(1, 30)}" for user in range(OTHERS) for _ in range(EACH)
    ]
    (folder / "others.csv").write_text("\n".join(["user,artist,track,count", *others]))
    own = [f"{played()},{now - timedelta(hours=ago):%Y-%m-%d %H:%M}" for ago in range(LISTENS)]
    (folder / "me.csv").write_text("\n".join(["artist,track,time", *own]))


def scans(music, store):
    files = list(music.rglob("*.*"))
    floor = seconds(lambda: [TinyTag.get(file).title for file in files])
    first = run("import", music, "--store", store)
    print(f"Scan of {len(files):,} files: {first}")
    print(
        f"  {first.seconds / floor:.1f} times the {floor:.1f} s that reading their tags alone takes"
    )
    again = run("import", music, "--store", store)
    print(f"Unchanged rescan: {again}; {again.seconds / first.seconds:.3f} of the first")
    write_audio(files[0], artist="Artist 000000", title="Retagged")
    shutil.rmtree(files[-1].parent)
    print(
        f"Rescan with a file retagged and an album gone: {run('import', music, '--store', store)}"
    )


def mixes(store):
    print(f"`mix me`, drawn: {run('mix', 'me', '--store', store)}")
    print(f"`mix me`, again that week: {run('mix', 'me', '--store', store)}")
    with serving(store) as (port, token, _):

        def ask(**fields):
            address, headers = (
                f"http://127.0.0.1:{port}/api/mix",
                {"Authorization": f"Bearer {token}"},
            )
            answer = requests.get(address, {"user": "me", **fields}, headers=headers, timeout=600)
            assert answer.json()["items"], answer.text

        for name, fields in ASKED.items():
            first, *later = (seconds(lambda: ask(seed=seed, **fields)) for seed in range(1, 7))  # noqa: B023
            print(
                f"Server, {name}: {first:.2f} s for the first, a median of "
                f"{statistics.median(later):.2f} s for five more seeds"
            )
        ask()
        print(f"Server, the week's mix, which it keeps: {seconds(ask):.2f} s")


def build(folder, files):
    store = folder / "store"
    scans(write_library(folder / "music", range(files)), store)
    write_listening(folder, 2 * files)
    run("import", write_library(folder / "more", range(files, 2 * files)), "--store", store)
    run("import", folder / "others.csv", "--store", store)
    run("import", folder / "me.csv", "--user", "me", "--store", store)
    print(f"Training with {2 * files:,} tracks: {run('train', '--store', store)}")
    return store


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        mixes(build(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 50_000))
