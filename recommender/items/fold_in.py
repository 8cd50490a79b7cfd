"""Updates a trained artist model with later changes to the graph, without training again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress

import numpy as np
from scipy.sparse import csr_array

from linernotes.recommender.arrays import Indices, Sparse, Vocabulary, matrix_of, ones_of, padded
from linernotes.recommender.datasets import CurrentDescriptions, Meanings, Profiles
from linernotes.recommender.items.facets.salient_tags import salient_tags
from linernotes.recommender.items.facets.traits import traits_of
from linernotes.recommender.items.factorisation.new_factors import (
    Audience,
    fold_in_played,
    fold_in_tagged,
    of_artists,
)
from linernotes.recommender.items.model import ArtistModel
from linernotes.recommender.items.scorers.content_similarity import (
    ContentSimilarity,
    content_similarity_of,
    popularity_discounts,
)
from linernotes.recommender.items.scorers.ease import Ease
from linernotes.recommender.items.scorers.friends import Friends
from linernotes.recommender.items.scorers.kinship import Kinship, kinship_of, ranks_of
from linernotes.recommender.items.scorers.liking import typical_of_rows
from linernotes.recommender.items.scorers.popularity import Popularity
from linernotes.recommender.items.scorers.property_weights import description_weights
from linernotes.recommender.parallel.threads import single_blas_thread
from linernotes.recommender.sparse import (
    column_counts,
    enlarged,
    joined_columns,
    moved_columns,
    sums,
)


def with_descriptions(model: ArtistModel, current: CurrentDescriptions) -> ArtistModel:
    """Return the model with aliases merged, and with the current descriptions and their artists.

    It can score only once `with_taggings` has followed.
    """
    has_aliases = any(alias in model.artists for alias in current.canonical)
    if not (has_aliases or current.descriptions or model.descriptions):
        return model
    if has_aliases:
        model = _joined(model, current.canonical)
    model = _enlarged(model, (artist for artist, _ in current.descriptions))
    artists, kinship = model.artists, model.kinship
    is_kept = np.zeros(len(artists), np.bool_)
    if current.only is not None:
        is_kept = ~np.isin(np.arange(len(artists)), artists.rows(current.only))
    kept = csr_array(model.artist_descriptions.multiply(is_kept[:, None]))
    kept.eliminate_zeros()

    still_used = compress(model.descriptions, column_counts(kept))
    descriptions = Vocabulary(chain(still_used, (key for _, key in current.descriptions)))
    described = moved_columns(kept, descriptions.rows(model.descriptions), len(descriptions))
    described = described + ones_of(current.descriptions, artists, descriptions)
    if kinship:
        kept_ranks = kinship.ranks[is_kept[kinship.ranks[:, 0].astype(np.int64)]]
        ranks = np.concatenate([kept_ranks, ranks_of(artists, current.ranks)])
        kinship = kinship_of(described, ranks, model.audiences)
    return replace(model, descriptions=descriptions, artist_descriptions=described, kinship=kinship)


def with_taggings(
    model: ArtistModel, taggings: Sequence[tuple[str, str, float]], meanings: Meanings
) -> ArtistModel:
    """Return the model with new artists and tags, and with all that follows from descriptions.

    `taggings` are rows of (artist, tag, votes), where the training lacked the artist or the tag.
    """
    model = _enlarged(model, (artist for artist, _, _ in taggings))
    artists, tags = model.artists, model.tags.plus(tag for _, tag, _ in taggings)
    artist_tags = enlarged(model.artist_tags, len(artists), len(tags))
    artist_tags = artist_tags + matrix_of(taggings, artists, tags)
    descriptions, described = model.descriptions, model.artist_descriptions
    factorisation, content = model.factorisation, model.content_similarity
    if factorisation:
        with single_blas_thread():
            factorisation = fold_in_tagged(factorisation, artist_tags)
    if content:
        importance = description_weights(descriptions, meanings, model.property_weights)
        content = content_similarity_of(
            artist_tags, described, content.item_weights, model.audiences, importance
        )
    salient = salient_tags(artist_tags, meanings.personal_columns(tags))
    return replace(
        model,
        tags=tags,
        factorisation=factorisation,
        content_similarity=content,
        artist_tags=artist_tags,
        salient=salient,
        traits=traits_of(tags, salient, descriptions, described, meanings),
    )


def with_audiences(
    model: ArtistModel,
    artists: Iterable[str],
    plays: Sequence[tuple[str, str, float]],
    new_listeners: Profiles,
) -> ArtistModel:
    """Return the model with new artists folded in from everyone's plays of them.

    Artists that the model did not have yet are withheld from lists. `new_listeners` are the
    profiles of the listeners whose factors the model does not hold.
    """
    known, old = len(model.artists), model.factorisation
    model = _enlarged(model, artists)
    model = withholding(model, np.arange(known, len(model.artists)))
    listeners = Vocabulary(listener for listener, _, _ in plays)
    cells = ((artist, listener, count) for listener, artist, count in plays)
    heard = matrix_of(cells, model.artists, listeners)
    if model.content_similarity:
        sizes = np.diff(heard.indptr).astype(np.int64)
        item_weights = np.where(
            sizes > 0, popularity_discounts(sizes), model.content_similarity.item_weights
        )
        model = replace(
            model,
            content_similarity=ContentSimilarity(model.content_similarity.features, item_weights),
        )
    if old is None:
        return model
    with single_blas_thread():
        audience = _audience(model, listeners, heard, new_listeners)
        return replace(model, factorisation=fold_in_played(old, model.artist_tags, audience))


def has_factors_of(model: ArtistModel, listener: str) -> bool:
    return model.factorisation is not None and listener in model.listeners


def _audience(
    model: ArtistModel, listeners: Vocabulary, plays: Sparse, new_listeners: Profiles
) -> Audience:
    """Gather the factors and plays of the listeners who play some new artists.

    Listeners who are neither in the model nor among `new_listeners` are left out.
    """
    old = model.factorisation
    assert old
    factors = np.zeros((len(listeners), old.artist_factors.width), np.float32)
    typical = np.ones(len(listeners))
    rows = model.listeners.rows(listeners)
    factors[rows >= 0] = old.listener_factors[rows[rows >= 0]]
    typical[rows >= 0] = old.typical_plays[rows[rows >= 0]]
    places = listeners.rows(new_listeners.listeners)
    typical[places] = typical_of_rows(new_listeners.plays)
    for row, place in enumerate(places):
        factors[place] = old.fold_in(new_listeners, row)
    has_say = np.count_nonzero(factors, axis=1) > 0
    said = csr_array(plays.multiply(has_say[None, :]))
    said.eliminate_zeros()
    return Audience(listeners, factors, typical, said)


def withholding(model: ArtistModel, artists: Indices) -> ArtistModel:
    return replace(model, withheld=np.union1d(model.withheld, artists))


def _enlarged(model: ArtistModel, newcomers: Iterable[str]) -> ArtistModel:
    """Return the model with empty rows for these artists in every part but the factors."""
    artists = model.artists.plus(newcomers)
    size = len(artists)

    def taller(matrix: Sparse) -> Sparse:
        return enlarged(matrix, size, matrix.shape[1])

    ease, content = model.ease, model.content_similarity
    kinship, friends = model.kinship, model.friends
    if ease:
        ease = Ease(padded(ease.places, size, len(ease.weights) - 1), ease.weights)
    if content:
        content = ContentSimilarity(taller(content.features), padded(content.item_weights, size, 1))
    if kinship:
        kinship = Kinship(
            taller(kinship.traits),
            padded(kinship.prominence, size, 1),
            padded(kinship.audiences, size),
            kinship.ranks,
        )
    if friends:
        friends = Friends(enlarged(friends.tips, friends.tips.shape[0], size))
    return replace(
        model,
        artists=artists,
        newcomers=model.newcomers + size - len(model.artists),
        popularity=Popularity(padded(model.popularity.shares, size)),
        ease=ease,
        content_similarity=content,
        kinship=kinship,
        friends=friends,
        artist_tags=taller(model.artist_tags),
        artist_descriptions=taller(model.artist_descriptions),
        traits=replace(model.traits, of_artists=taller(model.traits.of_artists)),
        salient=taller(model.salient),
    )


def _joined(model: ArtistModel, canonical: Mapping[str, str]) -> ArtistModel:
    """Return the model with each artist's aliases merged into their canonical IRI.

    Tags, audiences and friends' likings add up. Fitted values are those of the most played alias.
    """
    artists, rows = model.artists.renamed(canonical)
    shares = model.popularity.shares
    by_audience = np.lexsort((-shares, rows))
    leading = by_audience[np.searchsorted(rows[by_audience], np.arange(len(artists)))]

    ease, content = model.ease, model.content_similarity
    kinship, friends = model.kinship, model.friends
    if ease:
        ease = Ease(ease.places[leading], ease.weights)
    if content:
        content = ContentSimilarity(content.features[leading], content.item_weights[leading])
    if kinship:
        kinship = Kinship(
            kinship.traits[leading],
            kinship.prominence[leading],
            kinship.audiences[leading],
            np.column_stack([rows[kinship.ranks[:, 0].astype(np.int64)], kinship.ranks[:, 1]]),
        )
    if friends:
        friends = Friends(joined_columns(friends.tips, rows))
    return replace(
        model,
        artists=artists,
        popularity=Popularity(np.minimum(sums(rows, shares, len(artists)), 1)),
        factorisation=of_artists(model.factorisation, leading) if model.factorisation else None,
        ease=ease,
        content_similarity=content,
        kinship=kinship,
        friends=friends,
        artist_tags=csr_array(joined_columns(csr_array(model.artist_tags.T), rows).T),
        traits=replace(model.traits, of_artists=model.traits.of_artists[leading]),
        artist_descriptions=model.artist_descriptions[leading],
        salient=model.salient[leading],
    )
