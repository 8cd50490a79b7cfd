"""The blend's parts against naive dense versions, and what each is there for."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linernotes.recommender.explanations.terms import ReasonKind
from linernotes.recommender.items.model import fit
from linernotes.recommender.items.ranking import rank, standing
from linernotes.recommender.items.scorers import content_similarity, ease, friends, kinship
from linernotes.recommender.items.settings import ArtistSettings
from tests.recommender.items.examples import listening, random_listening

SMALL = ArtistSettings(factors=8, iterations=5)


def dense_likings(data):
    plays = data.profiles.plays.toarray()
    for row in plays:
        if row.any():
            row /= np.prod((1 + row[row > 0]) ** (1 / np.count_nonzero(row))) - 1
    return np.log2(1 + plays)


def dense_neighbours(data, penalty, most=1000):
    """Listeners × items × played artists, from one ridge regression for each item."""
    liked = dense_likings(data)
    audience = (liked > 0).sum(axis=0)
    covered = [each for each in np.argsort(-audience, kind="stable")[:most] if audience[each] > 1]
    weights = np.zeros((len(audience), len(audience)))
    for item in covered:
        rest = [each for each in covered if each != item]
        ridge = np.diag(penalty * audience[rest] ** ease.PENALTY_GROWTH)
        given = liked[:, rest]
        weights[item, rest] = np.linalg.solve(given.T @ given + ridge, given.T @ liked[:, item])
    return liked[:, None, :] * weights


def dense_content_similarity(data):
    """Listeners × items × played artists."""

    def vectors(counts):
        holders = (counts > 0).sum(axis=0)
        rarity = np.log((len(counts) + 1) / np.maximum(holders, 1)) * (holders > 1)
        weights = np.log(1 + counts) * rarity
        for row in weights:
            row[np.argsort(-row, kind="stable")[content_similarity.FEATURES_PER_KIND :]] = 0
        lengths = np.linalg.norm(weights, axis=1)
        return weights / (lengths[:, None] + content_similarity.ITEM_SLACK), lengths

    tagged, lengths = vectors(data.artist_tags.toarray())
    stated, _ = vectors(data.artist_descriptions.toarray())
    liked = dense_likings(data)
    of_plays = [lengths[artist] / (lengths[artist] + 10) for artist in np.nonzero(liked)[1]]
    trust = min(max(np.sqrt(np.mean(of_plays) / 0.6), 0.3), 1)
    traits = np.hstack([trust * tagged, content_similarity.STATED_WEIGHT * stated])
    for row, tags, descriptions in zip(traits, tagged, stated, strict=True):
        if descriptions.any():
            row /= np.hypot(trust if tags.any() else 0, content_similarity.STATED_WEIGHT)
    weights = liked / (1 + (liked > 0).sum(axis=0)) ** content_similarity.FAME_DISCOUNT
    weights /= (
        np.linalg.norm(weights @ traits, axis=1, keepdims=True) + content_similarity.TASTE_SLACK
    )
    return weights[:, None, :] * (traits @ traits.T)


def dense_kinship(data):
    """Listeners × items × played artists, where no source gives ranks."""
    held, plays = data.artist_descriptions.toarray() > 0, data.profiles.plays.toarray()
    holders, most = held.sum(axis=0), len(held) + 1
    traits = held * (holders > 1) * np.log(most / np.maximum(holders, 1)) / np.log(most)
    voices = traits / np.maximum(np.linalg.norm(traits, axis=1, keepdims=True), 1e-300)
    obscurity = 5 / (4 + np.maximum((plays > 0).sum(axis=0), 1))
    terms = np.zeros((len(plays), len(held), len(held)))
    for own, counts in zip(terms, plays, strict=True):
        shares = counts / max(counts.sum(), 1)
        scale = np.count_nonzero(counts) ** 0.25 / (1 - 0.9 * shares @ obscurity)
        for trait, voice in zip(traits.T, voices.T, strict=True):
            fed = shares * (1 + 3 * obscurity) / 4 * voice
            if fed.any():
                own += scale * np.outer(trait, fed) / np.sqrt(fed.sum())
    return terms


def dense_friends(data):
    """Listeners × items × friends."""
    liked, knows = dense_likings(data), data.profiles.friends.toarray()
    tips = liked / ((liked > 0).sum(axis=0) + friends.ADDED_AUDIENCE) ** friends.FAME_DISCOUNT
    return (knows / np.sqrt(1 + knows.sum(axis=1, keepdims=True)))[:, None, :] * tips.T


def assert_matches(part, data, expected):
    rows, items = range(len(expected)), np.arange(len(data.artists))[::-2]
    scores = np.ones(expected.shape[:2])
    part.add_scores(scores, 2.0, data.profiles, rows)
    assert scores == pytest.approx(1 + 2 * expected.sum(axis=2), abs=1e-6)
    for row in rows:
        (terms,) = part.terms(data.profiles, row, items)
        assert terms.contributions == pytest.approx(
            expected[row][items][:, terms.evidence], abs=1e-6
        )


@given(seed=st.integers(0, 1000), most=st.sampled_from([1, 7, 1000]))
def test_the_item_model_is_a_ridge_regression_among_the_most_played(seed, most):
    data = random_listening(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ease, "MOST_ARTISTS", most)
        part = ease.fit_ease(data.profiles.plays, 0.5)
    assert len(part.weights) <= most + 1
    assert_matches(part, data, dense_neighbours(data, 0.5, most))


@given(seed=st.integers(0, 1000), kept=st.sampled_from([2, 30]))
def test_likeness_is_a_damped_cosine_of_traits_and_taste(seed, kept):
    data = random_listening(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(content_similarity, "FEATURES_PER_KIND", kept)
        assert_matches(
            content_similarity.fit_content_similarity(data), data, dense_content_similarity(data)
        )


@given(seed=st.integers(0, 1000))
def test_kinship_deals_plays_out_through_descriptions(seed):
    data = random_listening(seed)
    audiences = (data.profiles.plays.toarray() > 0).sum(axis=0)
    part = kinship.kinship_of(data.artist_descriptions, np.empty((0, 2)), audiences)
    assert_matches(part, data, dense_kinship(data))


def test_an_artist_is_prominent_by_their_ranks_and_by_their_company():
    data = listening([[1] * 6], descriptions=np.eye(3)[[0, 0, 1, 1, 2, 2]])
    places = [[500], [16_000], [500], [500, 16_000], [], []]
    ranks = [(artist, at) for artist, own in zip(data.artists, places, strict=True) for at in own]
    ranks = kinship.ranks_of(data.artists, ranks)
    part = kinship.kinship_of(data.artist_descriptions, ranks, np.ones(6, int))
    # Rank 16,000 counts a quarter. The second genre's artists are on √2 lists, as a geometric mean.
    company, on_two_lists = 2**0.25, 2**-0.25
    expected = [1, 0.25, company, 0.625 * company * on_two_lists, 1, 1]
    assert part.prominence == pytest.approx(expected)


def test_artists_with_one_score_are_not_listed_by_the_alphabet():
    data = listening([[9] + [0] * 29], descriptions=np.eye(2)[np.arange(30) // 15])
    model = fit(data, SMALL, 0)
    listed = next(rank(model, data.profiles, 14)).items
    names = [each.item for each in listed]
    assert len({each.score for each in listed}) == 1
    assert names != sorted(names) == data.artists.keys[1:15]
    assert [standing(model, data.profiles, 0, name).rank for name in names] == [*range(1, 15)]
    assert next(rank(model, data.profiles, 3)).items == listed[:3]


@given(seed=st.integers(0, 1000))
def test_friends_add_their_discounted_likings(seed):
    data = random_listening(seed)
    assert_matches(friends.fit_friends(data.profiles.plays), data, dense_friends(data))


def test_the_blend_is_the_weighted_sum_of_its_parts():
    data, rows = random_listening(1), range(14)
    model = fit(data, SMALL, 0)
    expected = (
        model.factorisation.scores(data.profiles, rows)
        + SMALL.neighbour_weight
        * dense_neighbours(data, SMALL.neighbour_regularisation).sum(axis=2)
        + SMALL.description_weight * dense_content_similarity(data).sum(axis=2)
        + SMALL.kinship_weight * dense_kinship(data).sum(axis=2)
        + SMALL.friend_weight * dense_friends(data).sum(axis=2)
    )
    assert model.scorer.scores(data.profiles, rows) == pytest.approx(expected, abs=1e-6)


def test_with_no_weight_on_the_other_parts_the_blend_is_wtmf():
    data, sizes = random_listening(1), {"factors": 8, "iterations": 5}
    alone = ArtistSettings(
        neighbour_weight=0, description_weight=0, kinship_weight=0, friend_weight=0, **sizes
    )
    blend, wtmf = (
        [each.items for each in rank(fit(data, settings, 0), data.profiles, 5)]
        for settings in (alone, ArtistSettings(engine="wtmf", **sizes))
    )
    assert blend == wtmf


def test_an_artist_whom_nobody_plays_is_found_by_a_shared_description():
    data = listening([[9, 0, 0, 0], [0, 9, 0, 0]], descriptions=[[1, 0], [0, 1], [0, 1], [1, 0]])
    best = next(rank(fit(data, SMALL, 0), data.profiles, 1)).items[0]
    (reason,) = best.reasons
    assert (best.item, reason.evidence) == ("artist00003", "artist00000")
    assert reason.shared == ("description00000",)


def test_a_listener_with_nothing_but_friends_gets_what_each_of_them_plays():
    knows = [[0, 1, 1, 0], *np.zeros((3, 4))]
    data = listening([[0, 0, 0], [5, 5, 0], [0, 5, 0], [0, 0, 5]], friends=knows)
    ranked = next(rank(fit(data, SMALL, 0), data.profiles, 2))
    assert ranked.method == "blend"
    assert [
        (each.item, {(reason.kind, reason.evidence[-1]) for reason in each.reasons})
        for each in ranked.items
    ] == [
        ("artist00001", {(ReasonKind.FRIEND, "1"), (ReasonKind.FRIEND, "2")}),
        ("artist00000", {(ReasonKind.FRIEND, "1")}),
    ]
