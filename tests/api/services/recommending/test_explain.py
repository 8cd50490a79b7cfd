"""Every term of a score can be had: on the command line, and at the why address."""

import html
import json
import math
import re
import shutil
from decimal import Decimal

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from linernotes.kg.results.model import ListKind
from linernotes.kg.results.reading import read_list
from linernotes.ontology.namespaces import PREFIXES
from linernotes.views.amounts import Amount, shares_of
from tests.support import TURTLE, Cli, Served, assert_adds_up

USER = "listener 1"
COMMANDS = [["recommend"], ["recommend", "--kind=playlists"], ["compose"]]


@pytest.fixture(scope="module")
def served(trained_sample):
    with Served(trained_sample) as server:
        yield server


def first(cli, command=("recommend",)):
    return cli.json(*command, USER, "-n", 5)["items"][0]


def total(terms):
    return math.fsum(term["contribution"] for term in terms)


@given(st.lists(st.floats(-3, 3) | st.floats(-0.002, 0.002), min_size=1, max_size=40))
def test_shown_parts_make_the_shown_total_and_each_is_right_to_its_last_digit(parts):
    whole = Amount.of(math.fsum(parts))
    shown = [Decimal(each.signed) for each in shares_of(whole, parts)]
    assert sum(shown) == Decimal(str(whole))
    assert list(map(float, shown)) == approx(parts, abs=0.0010001)


@pytest.mark.parametrize("command", COMMANDS)
def test_explain_opens_the_reasons_of_the_published_list(trained_sample, command):
    listed = first(trained_sample, command)
    composed = ["--composed"] if command == ["compose"] else []
    with_terms = trained_sample.json("explain", USER, listed["iri"], *composed)
    assert (with_terms["rank"], with_terms["listed"]) == (1, True)
    assert_adds_up(with_terms)
    assert total(with_terms["remainder_terms"]) == approx(listed["remainder"])
    for short, long in zip(listed["reasons"], with_terms["reasons"], strict=True):
        assert (short["text"], short["contribution"]) == (
            long["text"],
            approx(long["contribution"]),
        )
        assert total(long["terms"] or [long]) == approx(short["contribution"])
        assert (len(long["terms"]) or 1) == short["count"]


def test_the_printed_numbers_add_up_at_every_level(trained_sample):
    text = trained_sample("explain", USER, first(trained_sample)["iri"])
    rows = [(len(pad) > 12, Decimal(n)) for pad, n in re.findall(r"(?m)^( +)([+-][\d.]+)  ", text)]
    sums = []
    for is_term, amount in rows:
        sums[-1].append(amount) if is_term else sums.append([amount])
    assert sum(own for own, *_ in sums) == Decimal(re.search(r"score of (\d\.\d+)", text)[1])
    with_terms = [(own, sum(terms)) for own, *terms in sums if terms]
    assert with_terms
    assert all(own == added for own, added in with_terms)
    for block in trained_sample("recommend", USER).split("(score ")[1:]:
        assert sum(map(Decimal, re.findall(r"(?m)^ +([+-][\d.]+)  ", block))) == Decimal(block[:5])


@pytest.mark.parametrize("command", COMMANDS[:2])
def test_what_if_is_what_comes_of_not_using_the_artists(sample, command):
    def of_artists(reason):
        return all(each["kind"] == "played-artist" for each in reason["terms"] or [reason])

    item, reason = next(
        (item["iri"], reason)
        for item in sample.json(*command, USER, "-n", 5)["items"]
        for reason in sample.json("explain", USER, item["iri"])["reasons"][::-1]
        if of_artists(reason)
    )
    for term in reason["terms"] or [reason]:
        sample.tell("ignore", USER, term["label"])
    after = sample.json("explain", USER, item)
    assert reason["without"] == approx({key: after[key] for key in ("method", "score", "rank")})


def test_the_why_address_gives_the_same_terms_as_json_and_as_rdf(served):
    item = first(served.cli)["iri"]
    answer = served.get("why", "application/json", listener=USER, item=item).json()
    assert answer == served.cli.json("explain", USER, item)
    turtle = served.get("why", "text/turtle", listener=USER, item=item).text
    graph = rdflib.Graph().parse(data=turtle, format="turtle")
    query = """SELECT ?evidence ?part { ?s a ln:Standing ; ln:rank 1 ;
        ln:because|ln:because/ln:term|ln:remainderTerm ?term .
        ?term ln:evidence ?evidence ; ln:contribution ?part FILTER NOT EXISTS { ?term ln:term [] } }"""
    found = {str(thing): float(part) for thing, part in graph.query(query, initNs=dict(PREFIXES))}
    terms = [term for each in answer["reasons"] for term in each["terms"] or [each]]
    terms += answer["remainder_terms"]
    assert found == approx({term["iri"]: term["contribution"] for term in terms})
    refused = served.get("why", "application/json", listener=USER, item="zzzzqqq")
    assert refused.json()["error"]["status"] == refused.status_code == 404


@pytest.mark.parametrize("kind", ["artists", "playlists"])
def test_a_visitor_asks_why_not_from_the_artists_they_like(served, kind):
    liked = ["Björk", "Portishead"]
    items = served.cli.json("recommend", "--like", *liked, "--kind", kind, "-n", 20)["items"]
    last = min(items[15:] or items[-1:], key=lambda item: item["score"])
    answer = served.get("why", "application/json", artist=liked, item=last["iri"]).json()
    assert (answer["rank"], answer["score"]) == (last["rank"], approx(last["score"]))
    assert (answer["user"], answer["listed"]) == (None, False)
    page = served.get("why", "text/html", artist=liked, item=last["iri"])
    assert "short of" in page.text
    assert "you like Björk" in served.get("why", artist=liked, item="Björk").text


@pytest.mark.slow
def test_why_not_names_what_counts_against_even_where_no_reason_does(trained_sample):
    for item in trained_sample.json("recommend", USER, "-n", 1000)["items"][5::8]:
        shown = trained_sample.json("explain", USER, item["iri"])
        terms = [term for each in shown["reasons"] for term in each["terms"] or [each]]
        against = total(
            each for each in terms + shown["remainder_terms"] if each["contribution"] < 0
        )
        head = trained_sample("explain", USER, item["iri"]).partition("\n\n")[0]
        assert bool(re.search(r": -\d\.\d{3}", head)) == (against < -0.0005)
        assert ("Nothing counts against" in head) == (against >= -0.0005)


@pytest.fixture(scope="module")
def moody(tmp_path_factory):
    """Ann plays 80 artists, who are described by nothing but a mood in words."""
    lines = [":mood a ln:DescriptiveProperty", ':ann a foaf:Person ; rdfs:label "ann"']
    lines += [
        f':a{n} a mo:MusicArtist ; rdfs:label "A{n}" ; :mood "m{n // 90}"' for n in range(120)
    ]
    lines += [f"[] ln:listener :ann ; co:object :a{n} ; co:count {n + 1}" for n in range(80)]
    folder = tmp_path_factory.mktemp("moody")
    (folder / "facts.ttl").write_text(TURTLE + "".join(f"{line} .\n" for line in lines))
    cli = Cli(folder / "store")
    cli("import", folder / "facts.ttl")
    cli("train")
    return cli


def test_a_group_by_a_description_in_words_is_published_and_read_back(moody):
    published, computed = (moody.json("recommend", "ann", "-n", n)["items"][0] for n in (15, 16))
    assert published == computed
    group = published["reasons"][-1]
    assert group["text"] == "the rest of your music linked to m0: A75, A76 and 75 more"
    assert (group["kind"], group["count"], group["label"]) == ("rest-of-facet", 77, "m0")
    assert group["iri"] == group["grouped_by"] == "http://example.org/mood"
    assert moody.run("check", "--no-reasoner")[0] == 0
    with moody.read() as snapshot:
        stored = read_list(snapshot, ListKind.ARTISTS, "http://example.org/ann")
    assert stored.ranking.items[0].reasons[-1].members == ()


def test_a_list_older_than_the_descriptions_is_explained_as_it_stands_now(
    moody, tmp_path, write, monkeypatch
):
    # In a store of many listeners, new descriptions refresh only members' lists.
    monkeypatch.setattr("linernotes.services.training.publish_lists.BLOCK", 0)
    cli = Cli(shutil.copytree(moody.store, tmp_path / "store"))
    listed = cli.json("recommend", "ann")["items"][0]
    assert "has changed" not in cli("explain", "ann", listed["iri"])
    cli("import", write("more.ttl", f'{TURTLE}<{listed["iri"]}> :mood "m1" .'))
    now = cli.json("explain", "ann", listed["iri"])
    assert now["score"] != approx(listed["score"])
    assert_adds_up(now)
    assert "has changed since the list was made" in cli("explain", "ann", listed["iri"])


def test_a_long_group_says_what_it_leaves_out_and_leads_to_all(moody):
    with Served(moody) as server:
        some, every = (
            server.get("why", listener="ann", item="A85", terms=terms).text for terms in ("", "all")
        )
    assert "17 still smaller terms" in some
    assert [len(re.findall("You (?:play|have tried) A", text)) for text in (some, every)] == [
        63,
        80,
    ]


def test_slots_reasons_and_ratings_have_titles_and_slots_come_in_order(moody, served):
    def title(server, iri):
        return re.search(r"<h1>(.*)</h1>", server.get(iri, "text/html", page=1).text)[1]

    (artists,) = moody.column("SELECT ?list { ?list a ln:ArtistRecommendations }")
    names = moody.names("recommend", "ann")
    with Served(moody) as server:
        listed = re.findall(r">No\. (\d+): (\w+)<", server.get(artists, "text/html").text)
        assert title(server, f"{artists}/2") == f"No. 2: {names[1]}"
        assert title(server, f"{artists}/1/4").startswith(f"A reason for {names[0]}: 77 more in")
    assert len(names) >= 10
    assert listed == [(str(rank), name) for rank, name in enumerate(names, start=1)]
    for kind, pattern in (
        ("Rating", "?of rev:hasReview ?r . ?r rev:reviewer ?by"),
        ("Predicted rating", "?r ln:predictedOf ?of ; ln:predictedFor ?by"),
    ):
        query = f"SELECT ?r ?item ?who {{ {pattern} . ?of rdfs:label ?item . ?by rdfs:label ?who }}"
        rating, item, who = min(served.cli.select(query))
        assert html.unescape(title(served, rating)) == f"{kind} of {item} by {who}"


def test_a_group_is_mostly_through_its_largest_part(trained_sample):
    lists = trained_sample("recommend", "--all", "--kind=playlists", "--json").splitlines()
    items = [item for line in lists for item in json.loads(line)["items"]]
    reasons = [each for item in items for each in item["reasons"] if "mostly" in each["text"]]
    assert reasons
    for reason in reasons:
        named = reason["text"].partition("mostly through")[2]
        parts = {name: part * reason["contribution"] for name, part in reason["through"].items()}
        assert max(parts, key=parts.get) in named
        assert all(part > 0 for name, part in parts.items() if name in named)


def test_a_sentence_gives_no_artist_a_tag_that_it_does_not_share(trained_sample):
    query = """SELECT ?who ?item ?text { [] a ln:ArtistRecommendations ; rec:for ?who ;
        olo:slot [ olo:item ?item ; rdfs:comment ?text ] }"""
    lists = trained_sample("recommend", "--all", "--json").splitlines()
    reasons = {
        (each["user"]["iri"], item["iri"]): item["reasons"]
        for each in map(json.loads, lists)
        for item in each["items"]
    }
    numbers = set()
    for who, item, text in trained_sample.select(query):
        if said := re.fullmatch(r"Because you play (.*), and this is (?:tagged )?(.*) too\.", text):
            named = [each for each in reasons[who, item] if each["label"] in said[1].split(" and ")]
            numbers.add(len(named))
            for reason in named:
                shared = {each["label"] for each in reason["shared"]}
                assert set(said[2].removesuffix(" music").split(" and ")) <= shared
    assert numbers >= {1, 2}


def test_a_known_artist_is_not_said_to_be_kept_out_by_a_what_if(sample):
    known = min(sample.plays(USER))
    assert "not be recommended" not in sample("explain", USER, known)
    sample.tell("ignore", USER, known)
    assert "You said not to use this artist." in sample.json("explain", USER, known)["obstacles"]


def test_a_track_that_is_not_composed_leads_on_to_another_question(served):
    tracks = served.cli.column("SELECT ?track { ?track a mo:Track }")
    answers = (
        served.get("why", "text/html", artist="Portishead", item=each, kind="composed")
        for each in tracks
    )
    refused = next(each for each in answers if each.status_code == 404)
    assert 'name="item"' in refused.text
    assert served.cli.iri("Portishead") in refused.text
