"""New descriptions count at once, and only those that a write has changed are read again."""

import random

import numpy as np
import pytest

from linernotes.kg.extraction.current_descriptions import current_descriptions
from linernotes.kg.resolution import catalogue_changes
from linernotes.recommender.items.fold_in import with_descriptions
from linernotes.services.models import fold_in
from linernotes.services.models.saved_models import artist_model

GENRES = "artist,genre\nMonk,bebop\nMingus,bebop\nBud Powell,bebop\n"


@pytest.fixture
def reads(cli, small_hetrec, write, monkeypatch):
    """For each reading of descriptions since the training, whether it read some or all."""
    cli("import", small_hetrec)
    cli("import", write("genres.csv", GENRES))
    cli("import", write("mine.csv", "artist,count\nMonk,9\nMingus,2\n"), "--user", "me")
    cli("train")
    extents = []

    def noting(facts, artists, changed):
        extents.append("all" if changed is None else "some")
        return current_descriptions(facts, artists, changed)

    monkeypatch.setattr(fold_in, "current_descriptions", noting)
    return extents


def scores(cli):
    items = cli.json("recommend", "me", "-n", 100)["items"]
    return {item["label"]: item["score"] for item in items}


def test_tags_and_playlists_give_the_scores_that_reading_everything_would(cli, write, reads):
    cli.tell("tag", "me", "Monk", "angular")
    cli("import", write("tags.csv", "user,artist,tag\nx,Newcomer,jazz\nx,Monk,spiky\n"))
    cli("import", write("lists.csv", "user,playlist,artist,track\nx,Late,Monk,Ruby\n"))
    found = scores(cli)
    assert ("Newcomer" in found, reads) == (True, [])
    cli("import", write("more.csv", "artist,genre\nUnheard,polka\n"))
    cli("undo", cli.log()[0]["id"], "--yes")
    assert scores(cli) == pytest.approx(found)
    assert reads


def test_new_genres_count_at_once_and_are_read_once_for_all_later_tags(cli, write, reads):
    cli("import", write("more.csv", "artist,genre\nElmo Hope,bebop\n"))
    for tag in "angular", "sparse":
        cli.tell("tag", "me", "Monk", tag)
        assert "Elmo Hope" in scores(cli)
    assert reads == ["some"]


def test_very_many_new_descriptions_have_all_read_until_a_training(cli, write, reads, monkeypatch):
    monkeypatch.setattr(catalogue_changes, "MOST_REDESCRIBED", 4)
    for number in range(4):
        cli("import", write("more.csv", f"artist,genre\nPianist {number},bebop\n"))
    cli("train")
    cli("import", write("more.csv", "artist,genre\nElmo Hope,bebop\n"))
    assert {"Pianist 0", "Pianist 3", "Elmo Hope"} <= scores(cli).keys()
    assert (reads[0], *reads[3:]) == ("some", "all", "some")


def test_a_history_with_seasonal_songs_and_new_albums_has_no_descriptions_read(cli, write, reads):
    listens = "artist,album,track,time\nMonk,Alone,White Christmas,2024-06-01T12:00:00Z\n"
    with cli.read() as before:
        version = before.catalogue_version
    cli("import", write("listens.csv", listens), "--user", "newcomer")
    assert cli.json("recommend", "newcomer", "-n", 100)["items"]
    with cli.read() as after:
        assert (after.catalogue_version != version, reads) == (True, [])


def test_a_private_members_genres_are_listed_and_offered_only_once_they_share(cli, write, reads):
    cli("import", write("own.csv", "artist,genre\nElmo Hope,bebop\n"), "--user", "ann")
    assert "elmo" not in (cli.store / "store.json").read_text()
    assert "Elmo Hope" not in scores(cli)
    reads.clear()
    cli("share", "ann", "anonymous")
    assert "Elmo Hope" in scores(cli)
    assert set(reads) == {"some"}


def test_a_members_published_list_follows_each_change_of_a_description(cli, write):
    def published():
        return {item["label"] for item in cli.json("recommend", "me")["items"]}

    def update(verb, triple, label):
        where = f"?it rdfs:label '{label}' . [] rdfs:label 'Monk' ; mo:genre ?genre"
        cli("update", f"{verb} {{ {triple} }} WHERE {{ {where} }}")

    cli("import", write("genres.csv", GENRES + "Low,slowcore\nDuster,slowcore\n"))
    cli("import", write("tracks.csv", "artist,track,genre\nDuster,Echo,slowcore\n"))
    cli("import", write("mine.csv", "artist,count\nMonk,9\n"), "--user", "me")
    cli("train")
    cli("import", write("more.csv", "artist,genre\nElmo Hope,bebop\n"))
    assert published() == {"Mingus", "Bud Powell", "Elmo Hope"}
    for lost, left in ("Elmo Hope", {"Mingus", "Bud Powell"}), ("Mingus", {"Bud Powell"}):
        update("DELETE", "?it mo:genre ?genre", lost)
        assert published() == left
    for label, artist in ("Low", "Low"), ("Echo", "Duster"):
        update("INSERT", "?it mo:genre ?genre", label)
        assert artist in published()


def random_triple(chance):
    artist, other = (f"<urn:artist:{chance.randrange(9)}>" for _ in range(2))
    work, genre = f"<urn:work:{chance.randrange(5)}>", f"<urn:genre:{chance.randrange(4)}>"
    return chance.choice(
        [
            f"{artist} a mo:MusicArtist .",
            f"{artist} mo:genre {genre} .",
            f"{artist} ln:genreRank {chance.randrange(1, 4)} .",
            f"{artist} ln:influencedBy {other} .",
            f"{artist} <urn:hometown> <urn:town:{chance.randrange(2)}> .",
            f"{work} a mo:Track .",
            f"{work} foaf:maker {artist} .",
            f"{work} mo:genre {genre} .",
            f"{work} ln:producer {artist} .",
        ]
    )


def assert_described_alike(one, other):
    assert one.artists.keys == other.artists.keys
    assert one.descriptions.keys == other.descriptions.keys
    assert np.array_equal(one.artist_descriptions.toarray(), other.artist_descriptions.toarray())
    assert one.kinship.prominence == pytest.approx(other.kinship.prominence)


WIDENINGS = (
    "<urn:genre:2> skos:broader <urn:genre:3> .",
    "<urn:artist:2> owl:sameAs <urn:artist:3> .",
    "<urn:hometown> a ln:DescriptiveProperty .",
)


@pytest.mark.parametrize("seed", range(len(WIDENINGS)))
def test_reading_what_has_changed_gives_the_model_that_reading_all_does(cli, write, seed):
    chance = random.Random(seed)
    held = {random_triple(chance) for _ in range(40)}
    given = "<urn:genre:0> skos:broader <urn:genre:1> . <urn:artist:0> owl:sameAs <urn:artist:1> ."
    cli("import", write("plays.csv", "user,artist,plays\nx,Monk,3\n"))
    cli("update", f"INSERT DATA {{ {given} {' '.join(sorted(held))} }}")
    for number in range(13):
        if number % 3 == 0:
            cli("train")
        triples = {random_triple(chance), chance.choice(sorted(held))}
        if number == 12:
            triples = {WIDENINGS[seed]}
        gone, new = (" ".join(sorted(each)) for each in (triples & held, triples - held))
        cli("update", f"DELETE DATA {{ {gone} }} ; INSERT DATA {{ {new} }}")
        held ^= triples
        with cli.read() as snapshot:
            trained = artist_model(snapshot)
            everything = current_descriptions(snapshot, trained.artists, None)
            expected = with_descriptions(trained, everything)
            assert_described_alike(fold_in.described_artists(snapshot), expected)
            assert (snapshot.state.redescribed is None) == (number == 12)
