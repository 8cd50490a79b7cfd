"""The data that `evaluate` and `tune` work on, and the pairs of a fixed split."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from api.services.progress import Progress
from kg.errors import UserError
from kg.extraction.activity import Activity
from kg.extraction.listening import Interests
from kg.extraction.playlists import extract_described, extract_tastes, forget_own_taggings
from kg.extraction.tracks import TrackInterests
from kg.formats.documents import Document, Unpacker
from kg.formats.report import Report
from kg.formats.tables import Layout, Table, first_rows
from kg.identity import name_key
from kg.names import stated_labels
from kg.store.facts import Facts
from kg.store.lookups import values_of
from ontology.namespaces import DCTERMS
from recommender.arrays import Indices, Sparse, Vocabulary
from recommender.datasets import Listening
from recommender.evaluation.folds import ones_at
from recommender.evaluation.playlist_splits import Library
from recommender.evaluation.tracks import Music
from recommender.evaluation.trials import LEAST, Study
from recommender.sparse import within

_UNKNOWN, _AMBIGUOUS = -1, -2


def read_study(
    facts: Facts, kind: str | None, test_pairs: Path | None, progress: Progress, encoding: str = ""
) -> tuple[Study, list[str]]:
    """Whatever of this kind there is enough of, and notes for the user. Pairs are of one kind."""
    table = _read_pairs(test_pairs, encoding) if test_pairs else None
    progress("Reading the graph")
    if table and kind == "tracks":
        raise UserError("--test-pairs are of artists or albums. Leave it out for tracks.")
    activity, listening, library, music = Activity(facts).prefetch(), None, None, None
    if kind != "playlists":
        listening = Interests(activity).listening()
    if kind != "artists":
        forget_own_taggings(activity)
    if kind in (None, "playlists") and (described := extract_described(activity)):
        library = Library(described[0], extract_tastes(activity, described[0]), described[1])
    if listening and kind != "artists" and not table:
        music = read_music(activity, listening)
    study = Study(None if kind == "tracks" else listening, library, music=music)
    if not study.tasks:
        needs = {"artists": "artists played", "tracks": "tracks", "playlists": "ratings or tracks"}
        what = needs.get(kind or "", "artists played, ratings or tracks")
        raise UserError(
            f"The store has too little to hold any out: it takes two listeners or playlists, and "
            f"{LEAST} {what} beyond the first of "
            "each. Import more, or run `linernotes fetch hetrec`."
        )
    return _with_pairs(facts, study, table) if table else (study, [])


def read_music(activity: Activity, listening: Listening) -> Music:
    """The activity is everyone's. A listener's tags of a track would tell that they play it."""
    heard = {
        (listener, track)
        for listener, own in activity.heard.items()
        for tracks in own.values()
        for track in tracks
    }
    activity.taggings = {each for each in activity.taggings if each[:2] not in heard}
    tracks = TrackInterests(Interests(activity))
    return Music(listening, tracks.listening(tracks.repertoire(), listening.profiles))


def _read_pairs(path: Path, encoding: str) -> Table:
    """The first two columns. A header is read as a pair, and names nothing."""
    documents: list[Document] = list(Unpacker(Report(), encoding).documents(path))
    rows = (row for document in documents[:1] for row in first_rows(document))
    split = next(((separator, cells) for separator, _, cells in rows if len(cells) > 1), None)
    if len(documents) != 1 or not split:
        raise UserError(f"{path} is no table of pairs. Give one file: a listener, then an item.")
    layout = Layout(split[0], split[1], skip=0, headed=False)
    return Table(documents[0], layout, {"listener": 0, "item": 1})


def _rows_named(facts: Facts, things: Vocabulary, names: list[str]) -> Indices:
    """An IRI wins over an id, with or without its source, and an id over a label."""
    by_id, by_label = defaultdict(set), defaultdict(set)
    for thing, identifier in values_of(facts, DCTERMS.identifier):
        if thing in things:
            by_id[str(identifier)].add(thing)
            by_id[str(identifier).partition(":")[2]].add(thing)
    if any(name not in things and name not in by_id for name in names):
        for thing, label in stated_labels(facts).items():
            if thing in things:
                by_label[name_key(label)].add(thing)

    def row(name: str) -> int:
        found = {name} if name in things else by_id.get(name) or by_label.get(name_key(name))
        if not name or not found:
            return _UNKNOWN
        return things.row(*found) if len(found) == 1 else _AMBIGUOUS

    return np.array([row(name) for name in names], dtype=np.int64)


def _with_pairs(facts: Facts, study: Study, table: Table) -> tuple[Study, list[str]]:
    """The pairs are plays or ratings, whichever more of them are found among."""
    choices: list[tuple[Study, Vocabulary, Vocabulary, Sparse]] = []
    if (listening := study.listening) and (only := replace(study, library=None)).tasks:
        profiles = listening.profiles
        choices.append((only, profiles.listeners, listening.artists, profiles.plays))
    if (library := study.library) and library.tastes.ratings["overall"].nnz:
        tastes, only = library.tastes, replace(study, listening=None)
        choices.append(
            (only, tastes.listeners, library.catalogue.playlists, tastes.ratings["overall"])
        )
    best, most, notes = None, 0, []
    for only, listeners, items, given in choices:
        rows = _rows_named(facts, listeners, list(table.text("listener")))
        columns = _rows_named(facts, items, list(table.text("item")))
        for name, found in ("listener", rows), ("item", columns):
            if len(unclear := np.flatnonzero(found == _AMBIGUOUS)):
                raise table.error(unclear[0], name, "which names several. Give an IRI instead.")
        known = (rows >= 0) & (columns >= 0)
        pairs = within(ones_at(rows[known], columns[known], given.shape), given)
        if pairs.nnz > most:
            if pairs.nnz == given.nnz:
                raise UserError(f"{table.name} leaves nothing to train on. Hold out fewer pairs.")
            best, most = replace(only, pairs=pairs, folds=1), pairs.nnz
            lines = len(table) - int(rows[0] == columns[0] == _UNKNOWN)
            note = f"{lines - most:,} of the {lines:,} test pairs are repeats, or not in the store."
            notes = [note] if lines > most else []
    if not best or not best.tasks:
        raise UserError(
            f"{table.name} names no play count or rating that can be held out. Each line takes "
            "a listener, then an artist or an album, by id, label or IRI."
        )
    return best, notes
