"""The matrices that SPARQL produces, against a graph small enough to work out by eye."""

import pytest

from linernotes.kg.extraction.activity import Activity
from linernotes.kg.extraction.artist_matrices import Interests
from linernotes.kg.extraction.playlist_matrices import (
    extract_catalogue,
    extract_items,
    extract_tastes,
)
from linernotes.kg.extraction.track_matrices import every_track, read_tracks
from linernotes.kg.names import last_segment
from linernotes.recommender.arrays import row_of
from tests.support import TURTLE

GRAPH = """
@base <http://localhost:8337/id/> .
:disc a mo:Record ; rdfs:label "Disc" ; foaf:maker :monk ; dcterms:issued "1957-06-01"^^xsd:date ;
    mo:track :one, :two .
:one a mo:Track ; mo:track_number 2 ; mo:genre <genre/bebop> .
:two a mo:Track ; mo:track_number 1 ; foaf:maker :nina ; :mood "blue" .
:nina mo:genre <genre/soul> ; owl:sameAs :simone .
:three a mo:Track ; foaf:maker :simone .
:mix a pbo:Playlist ; foaf:maker :ann ; olo:slot [ olo:index 1 ; olo:item :two ], [ olo:index 2 ; olo:item :three ] .
:made a pbo:Playlist, ln:ComposedPlaylist ; foaf:maker :bob ; olo:slot [ olo:index 1 ; olo:item :one ] .
:disc rev:hasReview [ a ln:Rating ; rev:reviewer :ann ; ln:overall 0 ; ln:lyrics 7.5 ; rev:minRating 0 ; rev:maxRating 10 ] ,
    [ a ln:Rating ; rev:reviewer :bob ; ln:overall 4 ; ln:tunes 99 ] .
:ann ln:lyricsWeight 0.8 .
[] ln:listener :ann ; co:object :nina ; co:count 5 . [] ln:listener :ann ; co:object :nina ; co:count 2 .
[] ln:listener :bob ; co:object :one ; co:count 9 . [] ln:listener :bob ; co:object :nina ; co:count "x" .
[] tags:taggedBy :ann ; tags:taggedResource :monk ; tags:associatedTag :cool .
[] tags:taggedBy :bob ; tags:taggedResource :monk ; tags:associatedTag :cool .
[] tags:taggedBy :bob ; tags:taggedResource :disc ; tags:associatedTag :late .
"""


def cells(matrix, rows, columns):
    found = matrix.tocoo()
    return {
        (last_segment(rows[row]), last_segment(columns[column]).lstrip("=")): value
        for row, column, value in zip(found.row, found.col, found.data, strict=True)
    }


def described(catalogue, matrix, item):
    pairs = cells(matrix, catalogue.playlists, catalogue.descriptions)
    return {value.split(" =")[-1] for owner, value in pairs if owner == item}


@pytest.fixture
def graph(cli, write):
    cli("import", write("graph.trig", f"{TURTLE}{GRAPH}"))
    with cli.read() as snapshot:
        yield snapshot


def test_plays_add_up_under_one_iri_and_good_ratings_stand_in_for_missing_ones(graph):
    data = Interests(Activity(graph)).listening()
    profiles = data.profiles
    assert cells(profiles.plays, profiles.listeners, data.artists) == {
        ("ann", "nina"): 7,
        ("bob", "monk"): 1,
    }
    assert cells(data.artist_tags, data.artists, data.tags) == {("monk", "cool"): 2}
    assert cells(profiles.tags, profiles.listeners, data.tags).keys() == {
        ("ann", "cool"),
        ("bob", "cool"),
        ("bob", "late"),
    }
    assert ("ann", "monk") in cells(profiles.dismissed, profiles.listeners, data.artists)


def test_ratings_are_on_the_common_scale_and_weights_are_each_listeners_own(graph):
    catalogue = extract_catalogue(Activity(graph))
    tastes = extract_tastes(Activity(graph), catalogue)
    given = {
        name: cells(matrix, tastes.listeners, catalogue.playlists)
        for name, matrix in tastes.ratings.items()
    }
    assert given["overall"] == {("ann", "disc"): 1, ("bob", "disc"): 4}
    assert (given["lyrics"], given["tunes"]) == ({("ann", "disc"): 4}, {})
    assert tastes.scales.tolist() == [[0, 10], [1, 5]]
    assert tastes.weights.tolist() == [[0.9, 0.8, 0.1, 0.4, 0.3], [0.9, 0.2, 0.1, 0.4, 0.3]]
    genres = cells(tastes.genres, tastes.listeners, catalogue.genres)
    assert genres == {
        ("ann", "bebop"): 1,
        ("ann", "soul"): 2,
        ("bob", "bebop"): 1,
        ("bob", "soul"): 1,
    }


def test_a_composed_playlist_is_never_in_the_catalogue(graph):
    catalogue = extract_catalogue(Activity(graph))
    assert cells(catalogue.playlist_tracks, catalogue.playlists, catalogue.tracks) == {
        ("disc", "two"): 1,
        ("disc", "one"): 2,
        ("mix", "two"): 1,
        ("mix", "three"): 2,
    }


def test_descriptions_are_those_of_the_item_and_its_tracks_and_inference_widens_them(graph):
    catalogue = extract_catalogue(Activity(graph))
    assert described(catalogue, catalogue.stated, "disc") == {
        "monk",
        "nina",
        "one",
        "two",
        "bebop",
        "1950s",
        "late",
    }
    assert described(catalogue, catalogue.stated, "mix") == {"two", "three", "nina", "simone"}
    assert {"jazz", "soul"} <= described(catalogue, catalogue.widened, "disc")
    assert "simone" not in described(catalogue, catalogue.widened, "mix")


@pytest.mark.parametrize(
    "declaration",
    [
        ":mood a ln:DescriptiveProperty .",
        ":mood ln:descriptive true .",
        ":mood rdfs:subPropertyOf mo:genre .",
    ],
)
def test_a_property_declared_in_rdf_counts_as_a_description(cli, write, declaration):
    cli("import", write("graph.ttl", TURTLE + GRAPH + declaration))
    with cli.read() as snapshot:
        catalogue = extract_catalogue(Activity(snapshot))
    assert "blue" in described(catalogue, catalogue.stated, "mix")


def test_one_listeners_rows_are_their_rows_among_everyones(trained_sample):
    with trained_sample.read() as snapshot:
        everyone = Activity(snapshot)
        data, catalogue = Interests(everyone).listening(), extract_catalogue(everyone)
        tastes = extract_tastes(everyone, catalogue)
        for row, listener in list(enumerate(tastes.listeners))[:8]:
            alone = Activity(snapshot, [listener])
            own, profile = (
                extract_tastes(alone, catalogue),
                Interests(alone).profiles(data.artists, data.tags, data.profiles.listeners),
            )
            pairs = [
                (getattr(own, name), getattr(tastes, name)) for name in ("owned", "plays", "genres")
            ]
            pairs += [(own.ratings[name], tastes.ratings[name]) for name in own.ratings]
            pairs += [
                (getattr(profile, name), getattr(data.profiles, name))
                for name in ("plays", "tags", "dismissed", "friends")
            ]
            assert all((one != every[[row]]).nnz == 0 for one, every in pairs)


def test_a_few_items_are_described_as_they_are_among_all(trained_sample, graph):
    with trained_sample.read() as sample:
        for snapshot in graph, sample:
            whole = extract_catalogue(Activity(snapshot))
            for item in whole.playlists.keys[:: max(1, len(whole.playlists) // 12)]:
                alone = extract_items(snapshot, [item])
                for matrix, rows, columns in [
                    ("stated", "playlists", "descriptions"),
                    ("widened", "playlists", "descriptions"),
                    ("playlist_tracks", "playlists", "tracks"),
                    ("track_artists", "tracks", "artists"),
                    ("track_genres", "tracks", "genres"),
                ]:
                    for key in getattr(alone, rows):
                        found, expected = (
                            {
                                getattr(each, columns)[column]: value
                                for column, value in zip(
                                    *row_of(getattr(each, matrix), getattr(each, rows).row(key)),
                                    strict=True,
                                )
                            }
                            for each in (alone, whole)
                        )
                        assert found == expected, (matrix, key)


def test_a_few_tracks_are_described_as_among_all_with_their_tags_and_not_their_artists(cli, write):
    weight = "[] ln:tagOf :one ; ln:weightedTag :slow ; ln:tagWeight 3 ."
    cli("import", write("graph.ttl", TURTLE + GRAPH + weight))
    with cli.read() as facts:
        among_all = {track.key: track for track in every_track(Interests(Activity(facts)))}
        few = {key: track for key in among_all for track in read_tracks(facts, [key])}
    assert few == among_all
    (one,) = (track for key, track in few.items() if last_segment(key) == "one")
    assert set(map(last_segment, one.descriptions)) & {"slow", "late", "cool"} == {"slow", "late"}
