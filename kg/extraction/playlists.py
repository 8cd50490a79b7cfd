"""The playlist recommender's matrices."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from kg.extraction.activity import Activity
from kg.extraction.descriptions import Descriptions, Pair, keys_of
from kg.names import stated_labels
from kg.store.database import Row
from kg.store.lookups import grouped, instances_of, is_number, links_of, values_of
from kg.terms import description_key
from ontology.namespaces import IRI, MO
from recommender.arrays import Sparse, Vocabulary, matrix_of
from recommender.datasets import Catalogue, Tastes
from recommender.descriptions import DescriptionSources, listened_genres
from recommender.ratings import ATTRIBUTES, DEFAULT_WEIGHTS
from recommender.sparse import pattern, with_values

MUCH = 0.5
"""An album is left out once this share of its known tracks is played, or more is dismissed."""


def _ones(pairs: Iterable[Row], rows: Vocabulary, columns: Vocabulary) -> Sparse:
    return matrix_of(((row, column, 1) for row, column in set(pairs)), rows, columns)


def _contents(activity: Activity, on_albums: list[Row]) -> dict[tuple[IRI, IRI], int]:
    """Each track's first position in each playlist and album."""
    numbers = dict(
        pair for pair in values_of(activity.facts, MO.track_number) if is_number(pair[1])
    )
    placed = [row for row in activity.entries if row[0] in activity.playlists]
    placed += [(album, track, numbers.get(track, np.inf)) for album, track in on_albums]
    ordered = sorted(placed, key=lambda row: (row[2], row[1]))
    return {
        (playlist, track): position
        for playlist, tracks in grouped(row[:2] for row in ordered).items()
        for position, track in reversed(list(enumerate(tracks, start=1)))
    }


def extract_catalogue(activity: Activity) -> Catalogue | None:
    """Every playlist and album with its tracks and descriptions; None if there are none."""
    described = extract_described(activity)
    return described[0] if described else None


def extract_described(activity: Activity) -> tuple[Catalogue, DescriptionSources] | None:
    """The catalogue, and where its descriptions come from."""
    facts, rated = activity.facts, {each.item for each in activity.ratings}
    on_albums = links_of(facts, MO.track)
    items = activity.playlists | instances_of(facts, MO.Record) | rated | dict(on_albums).keys()
    playlists = Vocabulary(items - activity.generated_lists - instances_of(facts, MO.Track))
    if not playlists:
        return None
    contents, about = _contents(activity, on_albums), Descriptions(activity)
    tracks = Vocabulary(track for _, track in contents)
    playlist_tracks = matrix_of(((*pair, at) for pair, at in contents.items()), playlists, tracks)

    albums = grouped((track, album) for album, track in on_albums)
    makers = {
        track: activity.makers[track]
        or [one for album in albums[track] for one in activity.makers[album]]
        for track in map(IRI, tracks)
    }
    genres = {
        track: about.genres(track)
        or Counter({genre for album in albums[track] for genre in about.genres(album)})
        or Counter({genre for artist in makers[track] for genre in about.artist_genres(artist)})
        for track in makers
    }
    artists = Vocabulary(artist for each in makers.values() for artist in each)
    genre_names = Vocabulary(genre for each in genres.values() for genre in each)

    own: dict[str, set[Pair]] = {key: about.stated[IRI(key)] for key in playlists}
    of_tracks: dict[str, set[Pair]] = {key: about.stated[key] | {(MO.track, key)} for key in makers}
    wider = {pair: about.widen(pair) for pair in set().union(*own.values(), *of_tracks.values())}
    descriptions = Vocabulary(keys_of(set(wider).union(*wider.values())))

    def described(pairs: dict[str, set[Pair]], rows: Vocabulary) -> Sparse:
        return _ones(
            ((row, key) for row in pairs for key in keys_of(pairs[row])), rows, descriptions
        )

    inference = described({description_key(*pair): wider[pair] for pair in wider}, descriptions)
    sources = DescriptionSources(described(own, playlists), described(of_tracks, tracks), inference)
    stated, widened = sources.describe(playlist_tracks)
    titles = stated_labels(facts)
    catalogue = Catalogue(
        playlists=playlists,
        tracks=tracks,
        artists=artists,
        genres=genre_names,
        descriptions=descriptions,
        playlist_tracks=playlist_tracks,
        track_artists=_ones(((key, one) for key in makers for one in makers[key]), tracks, artists),
        track_genres=matrix_of(
            ((key, *vote) for key in genres for vote in genres[key].items()), tracks, genre_names
        ),
        track_titles=tuple(titles.get(track, "") for track in tracks),
        stated=stated,
        widened=widened,
    )
    return catalogue, sources


def forget_own_taggings(activity: Activity) -> None:
    """Drop listeners' taggings of what they rated or made, of its tracks and of their artists.

    Tags become descriptions and genres, through which a held-out rating or track would show.
    """
    if not activity.taggings:
        return
    tracks = grouped([*links_of(activity.facts, MO.track), *(row[:2] for row in activity.entries)])
    own = {*activity.owned, *((each.listener, each.item) for each in activity.ratings)}
    own |= {(listener, track) for listener, playlist in own for track in tracks[playlist]}
    own |= {(listener, artist) for listener, work in own for artist in activity.makers[work]}
    activity.taggings = {tagging for tagging in activity.taggings if tagging[:2] not in own}


def _shares(tracks: Sparse, catalogue: Catalogue) -> Sparse:
    """From listeners × tracks, listeners × playlists: the share of its tracks that are marked."""
    if not tracks.nnz:
        return csr_array((tracks.shape[0], len(catalogue.playlists)))
    held = pattern(catalogue.playlist_tracks)
    counts = csr_array(tracks @ held.T)
    return with_values(counts, counts.data / np.diff(held.indptr)[counts.indices])


def _dismissed(
    activity: Activity, listeners: Vocabulary, catalogue: Catalogue
) -> tuple[Sparse, Sparse]:
    """The playlists and the tracks that are dismissed, or go with something that is.

    A playlist, unlike an album, does not take its tracks along: they are other people's music.
    """
    unwanted = [*activity.dismissed, *(row[:2] for row in activity.dismissed_with)]
    by_artist = _ones(activity.dismissed, listeners, catalogue.artists) @ catalogue.track_artists.T
    tracks = pattern(_ones(unwanted, listeners, catalogue.tracks) + by_artist)
    shares = _shares(tracks, catalogue)
    mostly = with_values(shares, np.where(shares.data > MUCH, 1.0, 0.0))
    return pattern(_ones(unwanted, listeners, catalogue.playlists) + mostly), tracks


def _played_albums(activity: Activity, listeners: Vocabulary, catalogue: Catalogue) -> Sparse:
    heard = _ones(activity.heard if catalogue.tracks else (), listeners, catalogue.tracks)
    shares = _shares(heard, catalogue).tocoo()
    much = [
        (listeners[int(row)], catalogue.playlists[int(column)], share)
        for row, column, share in zip(shares.row, shares.col, shares.data, strict=True)
        if share >= MUCH
    ]
    playlists = activity.playlists_among(item for _, item, _ in much)
    albums = (cell for cell in much if cell[1] not in playlists)
    return matrix_of(albums, listeners, catalogue.playlists)


def extract_tastes(activity: Activity, catalogue: Catalogue) -> Tastes:
    """The listeners' rows, in the columns of a catalogue. What it doesn't hold is left out."""
    active = [row[0] for rows in (activity.ratings, activity.owned, activity.plays) for row in rows]
    listeners = Vocabulary(active if activity.only is None else activity.only)
    playlists = catalogue.playlists
    ratings = {
        name: matrix_of(
            ((who, item, given[name]) for who, item, given, _ in activity.ratings if name in given),
            listeners,
            playlists,
        )
        for name in ATTRIBUTES
    }
    scales = [activity.scale_of(key) for key in listeners]
    weights = [
        [activity.weights[name].get(IRI(key), DEFAULT_WEIGHTS[name]) for name in ATTRIBUTES]
        for key in listeners
    ]
    owned = _ones(activity.owned, listeners, playlists)
    dismissed_playlists, dismissed_tracks = _dismissed(activity, listeners, catalogue)
    return Tastes(
        listeners=listeners,
        ratings=ratings,
        scales=np.array(scales, dtype=np.float64).reshape(-1, 2),
        weights=np.array(weights, dtype=np.float64).reshape(-1, len(ATTRIBUTES)),
        owned=owned,
        plays=matrix_of(activity.plays, listeners, catalogue.artists),
        genres=listened_genres(catalogue, sum(ratings.values(), owned)),
        dismissed_playlists=dismissed_playlists,
        dismissed_tracks=dismissed_tracks,
        played_albums=_played_albums(activity, listeners, catalogue),
    )
