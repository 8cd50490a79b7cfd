"""Listeners whose artists nobody else plays: their lists, and what they are told."""

import pytest

from tests.support import TURTLE, Served, assert_adds_up

BACKGROUND = "user,artist,plays\n" + "".join(
    f"fan {fan},{artist},{10 + fan}\n" for fan in range(4) for artist in ("Low", "Slint", "Ida")
)
GENRES = """genre,rank,artist
amapiano,3,Aymos
amapiano,4,Busta
amapiano,2,Focalistic
amapiano,1,Kabza
gqom,1,Lag
gqom,2,Rude Boyz
"""


@pytest.mark.parametrize("is_known_at_training", [True, False])
def test_a_genre_is_offered_in_the_order_of_its_source(cli, write, is_known_at_training):
    genres = write("genres.csv", GENRES)
    cli("import", write("plays.csv", BACKGROUND), *([genres] if is_known_at_training else []))
    cli("import", write("mine.csv", "artist,plays\nBusta,9\n"), "--user", "me")
    cli("train")
    if not is_known_at_training:
        cli("import", genres)
    items = cli.json("recommend", "me")["items"]
    # The scheme has both genres under African music.
    assert [each["label"] for each in items] == ["Kabza", "Focalistic", "Aymos", "Lag", "Rude Boyz"]
    for item in items:
        assert_adds_up(item)


@pytest.mark.slow
def test_a_listener_is_told_when_most_of_their_plays_are_unknown(cli, write):
    cli("import", write("plays.csv", BACKGROUND))
    cli("import", write("ann.csv", "artist,plays\nLow,2\nTyla,7\n"), "--user", "ann")
    cli("import", write("bob.csv", "artist,plays\nLow,5\nTyla,5\n"), "--user", "bob")
    cli("train")
    published, computed = (cli.json("recommend", "ann", "-n", count) for count in (2, 99))
    assert published["unknown_share"] == 0.8
    assert published["advice"] == computed["advice"]
    assert published["advice"].startswith("This list rests on only about 20% of")
    assert "`linernotes fetch listenbrainz`" in cli("recommend", "ann")
    assert cli.json("recommend", "bob")["advice"] is None
    with Served(cli) as served:
        page = served.get(cli.iri("ann"), "text/html").text
    assert page.index("only about 20%") < page.index("Slint")
    assert '<a href="/server#background">add background data</a>' in page
    cli("share", "ann", "anonymous")
    cli("train")
    assert cli.json("recommend", "ann")["unknown_share"] == 0.8
    assert "unknown_share" not in cli.json("recommend", "--like", "Tyla")


def test_one_known_favourite_does_not_hide_many_unknown_artists(cli, write):
    header, *rows = BACKGROUND.splitlines()
    others = "\n".join([f"{header},track", *(f"{row},One" for row in rows)])
    cli("import", write("plays.csv", others))
    mine = "artist,plays\nLow,500\n" + "".join(f"New {number},6\n" for number in range(30))
    cli("import", write("mine.csv", mine), "--user", "me")
    cli("train")
    for kind in "artists", "tracks":
        text = cli("recommend", "me", "--kind", kind)
        # log 501 is a tenth of log 501 + 30 log 7.
        assert text.index("rests on only about 10%") < text.index("  1. ")
    genres = "artist,genres\n" + "".join(f"New {number},gqom\n" for number in range(35))
    cli("import", write("genres.csv", genres))
    assert "unknown_share" not in cli.json("recommend", "me")


def test_an_imported_genre_keeps_a_spelling_that_a_rarer_genre_has(cli, write):
    cli("import", write("own.ttl", f'{TURTLE} :piano a mo:Genre ; skos:prefLabel "Amapiano" .'))
    cli("import", write("genres.csv", GENRES))
    query = "SELECT ?genre { [] rdfs:label 'Kabza' ; mo:genre ?genre }"
    assert cli.column(query) == ["http://example.org/piano"]


def test_a_member_with_no_history_is_told_to_add_one_and_not_other_listeners(cli, write):
    cli("import", write("plays.csv", BACKGROUND))
    cli("train")
    cli("invite", "Ann")
    assert "`linernotes import FILE --user NAME`" in cli.json("recommend", "Ann")["advice"]
    cli("import", write("ann.csv", "artist,plays\nTyla,7\n"), "--user", "Ann")
    advice = cli.json("recommend", "Ann")["advice"]
    assert "fetch listenbrainz" in advice and "no history" not in advice
