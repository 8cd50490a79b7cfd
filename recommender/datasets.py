"""The engines' input: sparse matrices whose rows and columns are named by vocabularies."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from linernotes.recommender.arrays import Floats, Indices, Sparse, Vocabulary
from linernotes.recommender.explanations.terms import ReasonKind
from linernotes.recommender.sparse import pattern


@dataclass(frozen=True)
class Profiles:
    """Some listeners' plays, tags and friends: all that is needed to rank items for them."""

    played: ClassVar[ReasonKind] = ReasonKind.PLAYED_ARTIST
    """The kind of reason that a played item gives."""

    listeners: Vocabulary
    plays: Sparse
    """Listeners × items: play counts."""
    tags: Sparse
    """Listeners × tags: how often the listener used the tag."""
    dismissed: Sparse
    """Listeners × items: 1 where the listener dismissed the item, or already knows it."""
    friends: Sparse
    """Listeners × the listeners in the training data: 1 for each friend."""

    @cached_property
    def solved(self) -> dict[object, Any]:
        """A cache for what engines compute from these profiles. It lives as long as they do."""
        return {}

    def part(self, rows: slice) -> Self:
        if rows == slice(0, len(self.listeners)):
            return self

        def cut(value: Any) -> Any:
            if isinstance(value, Vocabulary):
                return Vocabulary(value.keys[rows])
            return value.part(rows) if isinstance(value, Profiles) else value[rows]

        return replace(self, **{each.name: cut(getattr(self, each.name)) for each in fields(self)})


@dataclass(frozen=True)
class TrackProfiles(Profiles):
    """Profiles whose items are songs. Tags and friends count through the songs' artists."""

    played: ClassVar[ReasonKind] = ReasonKind.PLAYED_TRACK

    makers: Sparse
    """Listeners × the songs' artists: play counts."""
    of_artists: Profiles
    """The same listeners' profiles, in the columns of the artist model."""


@dataclass(frozen=True)
class Meanings:
    """What the graph knows of tags and descriptions, which decides what they may name."""

    personal_tags: Set[str] = frozenset()
    """The tags that are opinions or bookkeeping, such as "sexy" and "seen live"."""
    genres_of_tags: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each tag that names a genre, the descriptions of that genre and of the broader ones."""
    genres: Set[str] = frozenset()
    """The descriptions that are genres."""
    properties: Mapping[str, str] = field(default_factory=dict)
    """The property of each description."""

    def personal_columns(self, tags: Vocabulary) -> Indices:
        return tags.rows(tag for tag in self.personal_tags if tag in tags)


@dataclass(frozen=True)
class Listening:
    """The training data of the artist engines."""

    artists: Vocabulary
    tags: Vocabulary
    artist_tags: Sparse
    """Artists × tags: how many listeners gave the artist the tag, or its weight."""
    profiles: Profiles
    taggings: Indices
    """A row of (listener, artist, tag) for each tagging, with -1 for what is not an artist.

    Both tag matrices are sums of these rows, combined by `with_totals` with any totals.
    """
    descriptions: Vocabulary
    artist_descriptions: Sparse
    """Artists × descriptions: what the graph states or infers of an artist, apart from tags."""
    ranks: Sequence[tuple[str, float]] = ()
    """(artist, rank) for each rank, from 1, that a source gives an artist in some genre."""
    tag_weights: "Sparse | None" = None
    """Artists × tags: the totals that do not say who gave the tag."""
    tag_counts: "Sparse | None" = None
    """Listeners × tags: the totals that do not say what was tagged."""
    meanings: Meanings = field(default_factory=Meanings)


def with_totals(counted: Sparse, totals: "Sparse | None") -> Sparse:
    """Return the larger of the counted taggings and the stated total, cell by cell.

    They are not added, because a total includes the taggings that were counted singly.
    """
    return counted if totals is None else csr_array(counted.maximum(totals))


@dataclass(frozen=True)
class CurrentDescriptions:
    """Artists' descriptions, to replace those that a model was trained on."""

    canonical: Mapping[str, str]
    """Maps each alias of an artist to their canonical IRI."""
    descriptions: Sequence[tuple[str, str]]
    """(artist, description), of known and new artists alike."""
    ranks: Sequence[tuple[str, float]] = ()
    """(artist, rank in some genre), of known and new artists alike."""
    only: Collection[str] | None = None
    """The artists whose descriptions and ranks are replaced, or None for all."""


@dataclass(frozen=True)
class Catalogue:
    """Playlists and albums, with their tracks and descriptions."""

    playlists: Vocabulary
    tracks: Vocabulary
    artists: Vocabulary
    genres: Vocabulary
    descriptions: Vocabulary
    playlist_tracks: Sparse
    """Playlists × tracks: the track's first position in the playlist, from 1."""
    track_artists: Sparse
    """Tracks × artists: 1 for each maker."""
    track_genres: Sparse
    """Tracks × genres: how often the track was given the genre (m_g of Eq. 6)."""
    track_titles: tuple[str, ...]
    """Each track's title, or "" where only an id is known."""
    stated: Sparse
    """Playlists × descriptions: 1 for each description of the playlist or of its tracks."""
    widened: Sparse
    """Playlists × descriptions: the stated ones and those that the ontology infers from them."""
    album_artists: "csr_array[np.float64, tuple[int, int]] | None" = None
    """Playlists × artists: 1 for each maker of an album whose tracks are not known."""


@dataclass(frozen=True)
class Tastes:
    """Some listeners' ratings, playlists and plays, in the columns of one catalogue."""

    listeners: Vocabulary
    ratings: Mapping[str, Sparse]
    """For each of the five attributes, listeners × playlists, on the common scale."""
    scales: Floats
    """Listeners × 2: the lowest and highest rating of the scale that the listener rates on."""
    weights: Floats
    """Listeners × 5: W_A of Eq. 2, in the order of ATTRIBUTES."""
    owned: Sparse
    """Listeners × playlists: 1 where the listener made the playlist."""
    plays: Sparse
    """Listeners × artists: play counts."""
    genres: Sparse
    """Listeners × genres: how many playlists of the genre they rated or own (n_g of Eq. 6)."""
    dismissed_playlists: Sparse
    """Listeners × playlists: 1 where the listener said "not this" of it, of its artist or of most
    of its tracks."""
    dismissed_tracks: Sparse
    """Listeners × tracks: 1 where the listener dismissed the song, its artist or its album."""
    played_albums: Sparse
    """Listeners × playlists: the share of an album's tracks that they played, if it is large."""
    ignored: "Sparse | None" = None
    """Listeners × artists: 1 where the artist must not influence the listener's taste."""
    played_tracks: "Sparse | None" = None
    """Listeners × tracks: 1 where the listener played the song, in any version."""


@dataclass(frozen=True)
class DescriptionSources:
    """The sources of a catalogue's descriptions, to recompute them when tracks are held out."""

    of_playlists: Sparse
    """Playlists × descriptions: those of the playlist itself."""
    of_tracks: Sparse
    """Tracks × descriptions."""
    inference: Sparse
    """Descriptions × descriptions: what the ontology infers from each, itself included."""

    def describe(self, playlist_tracks: Sparse) -> tuple[Sparse, Sparse]:
        """Return the descriptions of playlists with these tracks, without and with inference."""
        stated = pattern(self.of_playlists + playlist_tracks @ self.of_tracks)
        return stated, pattern(stated @ self.inference)


def listened_genres(catalogue: Catalogue, listened: Sparse) -> Sparse:
    """Count the playlists that each listener rated or owns, as listeners × genres (Eq. 6)."""
    genres = pattern(listened) @ pattern(catalogue.playlist_tracks @ catalogue.track_genres)
    genres.sort_indices()
    return genres
