"""Imports 500,000 simulated Spotify plays, of 40,000 tracks, into an empty store."""

import json
import random
import tempfile
import time
import zipfile
from pathlib import Path

from benchmarks.support import run

LISTENS, TRACKS, PER_FILE = 500_000, 40_000, 15_625
UNREAD = dict.fromkeys(("episode_name", "episode_show_name", "spotify_episode_uri", "skipped")) | {
    "platform": "android",
    "conn_country": "ZZ",
    "ip_addr": "192.0.2.1",
    "spotify_track_uri": "spotify:track:0000000000000000000000",
    "reason_start": "trackdone",
    "reason_end": "trackdone",
    "incognito_mode": False,
}


def play(number, chance):
    track = int(TRACKS * chance.random() ** 3)
    return UNREAD | {
        "ts": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_400_000_000 + 600 * number)),
        "ms_played": chance.randint(30_000, 400_000),
        "master_metadata_track_name": f"Träck {track}",
        "master_metadata_album_artist_name": f"Artist {track // 8}",
        "master_metadata_album_album_name": f"Album {track // 4}",
    }


def main():
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(
            export := Path(folder, "export.zip"), "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive:
            for first in range(0, LISTENS, PER_FILE):
                rows = [play(number, chance) for number in range(first, first + PER_FILE)]
                archive.writestr(
                    f"Streaming_History_Audio_{first}.json", json.dumps(rows, ensure_ascii=False)
                )
        imported = run("import", export, "--user", "me", "--store", Path(folder, "store"), "--json")
        print(f"{json.loads(imported.output)['kept']['listens']:,} listens: {imported}")


if __name__ == "__main__":
    main()
