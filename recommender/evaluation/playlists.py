"""Measures of recommended and composed playlists. With no settings, popularity is measured."""

from collections.abc import Mapping

import numpy as np

from recommender.arrays import Floats, Indices, Sparse, row_of, top
from recommender.evaluation.folds import filled_rows
from recommender.evaluation.intervals import Observations
from recommender.evaluation.metrics import Measures, list_measures, surprisal
from recommender.evaluation.playlist_splits import Library
from recommender.playlists.composition import Composition, compose, compose_from, continue_playlist
from recommender.playlists.model import fit
from recommender.playlists.profile import listener_profile
from recommender.playlists.ranking import PlaylistScores
from recommender.playlists.settings import PlaylistSettings
from recommender.ratings import COMMON_SCALE
from recommender.sparse import pattern


def _liked(ratings: Sparse) -> Sparse:
    liked = ratings.copy()
    liked.data[liked.data < np.mean(COMMON_SCALE)] = 0
    return pattern(liked)


def _popular(counts: Floats, known: Sparse, rows: list[int], length: int) -> dict[int, Indices]:
    order = top(counts, length + int(np.diff(known.indptr).max(initial=0)))
    return {row: order[~np.isin(order, row_of(known, row)[0])][:length] for row in rows}


def _measured(lists: Mapping[int, Indices], wanted: Sparse, had: Sparse, length: int) -> Measures:
    novelty = surprisal(had.sum(axis=0), had.shape[0])
    return list_measures(lists, wanted, length, novelty, had.shape[1])


def _genre_fit(made: Mapping[int, Composition]) -> Measures:
    rows, each = list(made), made.values()
    columns = {
        "af": [one.appropriateness for one in each],
        "af_increase": [one.appropriateness_increase for one in each],
        "mgr": [one.matching_genre_ratio for one in each],
    }
    return {
        name: Observations.of(rows, np.array(values, float)) for name, values in columns.items()
    }


def measure_recommendations(
    training: Library, test: Sparse, settings: PlaylistSettings | None, length: int
) -> Measures:
    """Lists against the held-out ratings in the upper half of the scale, and their compositions.

    Only listeners with a rating left in training are measured.
    """
    catalogue, tastes, wanted = training.catalogue, training.tastes, _liked(test)
    known = pattern(training.rated + tastes.owned)
    rows = filled_rows(wanted, known)
    if settings is None:
        fans: Floats = (_liked(tastes.ratings["overall"]) + tastes.owned).sum(axis=0)
        barred = known + tastes.dismissed_playlists + tastes.played_albums
        lists = _popular(fans, pattern(barred), rows, length)
        return _measured(lists, wanted, known, length)
    model, lists, made = fit(catalogue, tastes, settings), {}, {}
    for row in rows:
        scores = PlaylistScores(model, listener_profile(model, tastes, row))
        lists[row] = scores.unplayed().best(length)
        if catalogue.track_genres.nnz:
            made[row] = compose_from(scores, length, None)
    return _measured(lists, wanted, known, length) | _genre_fit(made)


def measure_compositions(
    training: Library,
    wanted: Sparse,
    entries: "Sparse | None",
    settings: PlaylistSettings | None,
    length: int,
) -> dict[str, Measures]:
    """The group "compose" seeks each owner's lost tracks, and "continue" each playlist's."""
    catalogue, tastes, owned = training.catalogue, training.tastes, training.owned_tracks
    held = pattern(catalogue.playlist_tracks)
    owners, playlists = filled_rows(wanted, owned), []
    if entries is not None:
        playlists = filled_rows(entries, held)

    def tracks(made: Composition) -> Indices:
        return catalogue.tracks.rows(scored.item for scored in made.ranking.items)

    if settings is None:
        counts: Floats = held.sum(axis=0)
        fitting = {}
        composed = _popular(counts, owned, owners, length)
        continued = _popular(counts, held, playlists, length)
    else:
        model = fit(catalogue, tastes, settings)
        made = {row: compose(model, tastes, row, length) for row in owners}
        composed, fitting = {row: tracks(one) for row, one in made.items()}, _genre_fit(made)
        continued = {
            row: tracks(continue_playlist(model, catalogue.playlists[row], length))
            for row in playlists
        }
    return {
        "compose": _measured(composed, wanted, held, length) | fitting,
        "continue": {} if entries is None else _measured(continued, entries, held, length),
    }
