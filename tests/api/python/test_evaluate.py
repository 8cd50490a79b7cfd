"""`Store.evaluate`, with the caller's own models beside ours."""

from datetime import date

import numpy as np
import pytest

import linernotes
from tests.api.python.support import assert_is

SMALL = {"artists": {"factors": 4, "iterations": 3}}


@pytest.fixture(scope="module")
def store(trained_sample):
    return linernotes.open(trained_sample.store)


def test_an_evaluation_is_the_commands_json(store, trained_sample, write):
    config = write("small.toml", "[artists]\nfactors = 4\niterations = 3")
    other = write("narrow.toml", "[artists]\nfactors = 2")
    found = store.evaluate(
        kind="artists",
        settings=SMALL,
        versus={"narrow": {"artists": {"factors": 2}}},
        folds=1,
        k=np.array([3, 5]),
    )
    options = "--kind", "artists", "--folds", 1, "-k", "3,5", "--config", config, "--versus", other
    assert_is(found, trained_sample.json("evaluate", *options))
    assert f"narrow: ndcg {found.figure('artists', 'narrow', 'ndcg').value:.4g}" in repr(found)
    with pytest.raises(linernotes.NotFoundError, match="Choose from blend, narrow"):
        found.figure("artists", "ease", "ndcg")


def test_the_same_model_gets_the_same_figures_from_outside_in_every_form(store):
    def fitted(fold):
        engine = linernotes.fit(
            fold.matrix,
            listeners=fold.listeners,
            artists=fold.items,
            dismissed=fold.barred,
            engine="mf",
            settings=SMALL,
        )
        assert fold.extras["item-tags"].rows == fold.items
        assert "listener 1" in fold.listeners.labels
        fold.matrix.data[:] = 0
        return engine

    def ranked(fold):
        engine = fitted(fold)
        lists.append(
            {
                user: [each.iri for each in engine.recommend(user, n=3).items]
                for user in fold.listeners.iris
            }
        )
        return lists[-1]

    lists, options = [], {"kind": "artists", "engines": "mf", "settings": SMALL, "folds": 1, "k": 3}
    models = {
        "whole": lambda fold: fitted(fold).scores(),
        "by rows": lambda fold: fitted(fold).scores,
        "ranked": ranked,
    }
    found = store.evaluate(baselines=models, **options)
    figures = [found.figure("artists", name, "ndcg") for name in models]
    figures.append(
        store.evaluate(baselines={"kept": lists[0]}, **options).figure("artists", "kept", "ndcg")
    )
    assert figures == [found.figure("artists", "mf", "ndcg")] * 4
    assert figures[0].value > 0


def test_a_listener_whose_scores_say_nothing_is_counted_in_a_note(store):
    def nearly_all(fold):
        scores = np.random.default_rng(0).random(fold.matrix.shape)
        scores[fold.listeners.index("listener 1")] = np.nan
        return scores

    found = store.evaluate(
        kind="artists", engines="popularity", folds=1, baselines={"mine": nearly_all}
    )
    assert "popularity stands in as it does for ours: 1." in " ".join(found.notes)


def test_a_column_that_may_give_the_order_is_not_passed_over(store, write):
    file = write("mine.csv", "user,item,logit\nlistener 1,Portishead,0.3\n")
    with pytest.raises(linernotes.Error, match='column "logit", which may give the order'):
        store.evaluate(kind="artists", engines="popularity", folds=1, baselines={"mine": file})


def test_a_models_scores_can_be_predicted_ratings(cli, write):
    rows = (f"u{user},a{album},{2 + 2 * (album % 2)}\n" for user in range(8) for album in range(6))
    store = linernotes.open(cli.store)
    store.import_(write("ratings.csv", "user,album,rating\n" + "".join(rows)))
    three = {"three": lambda fold: np.full(fold.matrix.shape, 3)}
    found = store.evaluate(kind="ratings", baselines=three, folds=1)
    assert found.figure("ratings", "three", "mae").value == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"folds": 21}, "from 1 to 20"),
        ({"k": []}, "at least one"),
        ({"test_from": "last week"}, "must be a date"),
        ({"test_from": date(2024, 2, 1), "test_until": "2024-01-01"}, "earlier"),
        ({"versus": {"other": {"speed": 1}}}, 'no setting "speed"'),
        ({"baselines": {"mine": 3}}, "must be a function"),
        ({"baselines": {"mine": lambda fold: None}}, "its scores must be"),
        ({"baselines": {"mine": lambda fold: np.full(fold.matrix.shape, np.nan)}}, "equal or NaN"),
        ({"baselines": {"mine": {"listener 1": ["No Such Band"]}}}, 'Not known: "No Such Band"'),
        ({"baselines": {"mine": {"listener 1": 5}}}, "a list of items"),
        ({"baselines": {"mine": {"listener 1": {"Portishead": "high"}}}}, "a number for each"),
    ],
)
def test_a_mistake_is_an_error_that_names_it(store, arguments, message):
    with pytest.raises(linernotes.Error, match=message):
        store.evaluate(**{"kind": "artists", "folds": 1} | arguments)
