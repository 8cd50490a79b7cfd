"""The three real data sets of tracks, imported as a user would, and cut for validation and test.

In each, only songs that somebody has in the training part are ranked and asked for. A song that
is known but has no audience could only have come from the held-out part, which would be a hint.
"""

import csv
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from api.services.stores import open_store
from api.services.studies import read_music
from benchmarks.support import data, run
from kg.extraction.activity import Activity
from kg.extraction.listening import Interests
from kg.identity import name_key
from kg.names import stated_labels
from recommender.evaluation.folds import FOLDS, fold_of, ones_at
from recommender.evaluation.tracks import TrackSplit, hold_out_entries, hold_out_plays
from recommender.sparse import column_counts, without, without_columns

SEED = 0
VALIDATION_FROM, TEST_FROM, END = "2016-07-01", "2017-01-01", "2018-01-01"


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def imported(tables, *paths):
    """The music of a store of these tables and files, and the label of everything in it."""
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in tables.items():
            with Path(folder, name).open("w", encoding="utf-8", newline="") as stream:
                csv.writer(stream).writerows(rows)
        store = Path(folder, "store")
        run("import", *paths, *(Path(folder, name) for name in tables), "--store", store)
        with open_store(str(store)).read() as snapshot:
            interests = Interests(Activity(snapshot).prefetch())
            return read_music(interests, interests.listening()), stated_labels(snapshot)


def genres_of(artists):
    """An artist has the genres that Every Noise gives the same name, in any case."""
    genres = defaultdict(list)
    with (data("everynoise") / "genre_artists.tsv").open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            genres[row["artist"].casefold()].append(row["genre"])
    named = sorted(artist for artist in set(artists) if artist.casefold() in genres)
    return [("artist", "genres"), *((each, "|".join(genres[each.casefold()])) for each in named)]


def of_known_songs(split):
    unheard = np.flatnonzero(column_counts(split.training.tracks.collections) == 0)
    return replace(split, test=without_columns(split.test, unheard))


def dealt_twice(music, hold_out, cells_of):
    test = hold_out(music, fold_of(cells_of(music), 0, FOLDS, SEED))
    validation = hold_out(test.training, fold_of(cells_of(test.training), 0, FOLDS, SEED + 1))
    return of_known_songs(validation), of_known_songs(test)


def lfm2b(genres=False):
    """A fifth of each listener's tracks is held out, and a fifth of the rest for validation."""
    tracks, pairs = (rows_of(data("lfm2b-10k") / name) for name in ("tracks.tsv", "dataset.inter"))
    plays = [(user, *tracks[int(track)][:2], 1) for user, track in pairs[1:]]
    tables = {"plays.csv": [("user", "artist", "track", "count"), *plays]}
    if genres:
        tables["genres.csv"] = genres_of(track[0] for track in tracks)
    return dealt_twice(imported(tables)[0], hold_out_plays, lambda music: music.dealt)


def playlists():
    """The same for each playlist's tracks. Its list is that of `--like` with those that are left."""
    music, _ = imported({}, data("playlists"))
    return dealt_twice(music, hold_out_entries, lambda music: music.tracks.listed)


def _by_time(plays, start, end):
    """A store of what came before `start`, and the songs that each DJ first played from then."""
    earlier = [play for play in plays if play[1] < start]
    music, labels = imported({"plays.csv": [("user", "date", "artist", "title"), *earlier]})
    repertoire, profiles = music.tracks.repertoire, music.tracks.profiles
    djs = {labels[iri]: row for row, iri in enumerate(profiles.listeners)}
    artists = {name_key(labels[iri]): iri for iri in repertoire.artists}
    later = [play for play in plays if start <= play[1] < end and play[0] in djs]
    songs = repertoire.rows_named((artists.get(name_key(play[2]), ""), play[3]) for play in later)
    rows = np.array([djs[play[0]] for play in later])
    played = ones_at(rows[songs >= 0], songs[songs >= 0], profiles.plays.shape)
    return TrackSplit(music, profiles, without(played, profiles.plays))


def wfmu():
    """2017 is the test, and the second half of 2016 the validation."""
    with (data("wfmu") / "plays.tsv").open(encoding="utf-8", newline="") as stream:
        plays = list(csv.reader(stream, delimiter="\t"))[1:]
    return _by_time(plays, VALIDATION_FROM, TEST_FROM), _by_time(plays, TEST_FROM, END)
