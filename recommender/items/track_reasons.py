"""What the graph says of the evidence for songs: what it shares with them, and its groups."""

from collections.abc import Iterator

import numpy as np

from recommender.arrays import Floats, Indices, row_of
from recommender.explanation import ReasonKind
from recommender.grouping import LAST_RESORT, Groups, all_of, rarity_among, sharing
from recommender.items.accounts import Source
from recommender.items.context import OF_EACH_KIND
from recommender.repertoire import Repertoire
from recommender.sparse import entries


def track_sources(
    repertoire: Repertoire, rarity: Floats, listener: str, items: Indices
) -> dict[ReasonKind, Source]:
    """For the scores of these songs. `rarity` is each description's inverse frequency."""
    size, described = len(repertoire.songs), repertoire.described

    def groups(played: Indices, columns: Indices) -> Iterator[Groups]:
        rows, artists, ones = entries(repertoire.makers, items)
        who, theirs, _ = entries(repertoire.makers, played)
        keys = repertoire.artists.keys
        yield sharing(
            ReasonKind.ARTIST_TRACKS,
            keys,
            len(items),
            (rows, artists, ones),
            (columns[who], theirs),
        )
        if described.nnz:
            rows, own, _ = entries(described, items)
            who, theirs, _ = entries(described, played)
            holders = np.rint((size + 1) / np.exp(rarity[own])).astype(np.int64)
            yield sharing(
                ReasonKind.DESCRIBED_TRACKS,
                repertoire.descriptions.keys,
                len(items),
                (rows, own, rarity_among(size, holders)),
                (columns[who], theirs),
            )
        yield all_of(ReasonKind.OTHER_TRACKS, columns, len(items), listener, LAST_RESORT)

    def rarest_shared(first: int, second: int) -> tuple[str, ...]:
        both = set(row_of(described, first)[0].tolist()) & set(
            row_of(described, second)[0].tolist()
        )
        rarest = sorted(both, key=lambda each: (-rarity[each], each))[:OF_EACH_KIND]
        return tuple(repertoire.descriptions[each] for each in rarest)

    def shared(rows: Indices, played: Indices) -> list[tuple[str, ...]]:
        return list(map(rarest_shared, items[rows].tolist(), played.tolist()))

    songs = repertoire.songs.keys
    return {
        ReasonKind.PLAYED_TRACK: Source(songs, groups, shared if described.nnz else None),
        ReasonKind.FAMILIAR_ARTIST: Source(repertoire.artists.keys),
        ReasonKind.POPULARITY: Source(songs),
    }
