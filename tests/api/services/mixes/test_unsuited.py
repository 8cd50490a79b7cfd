"""Speech, scraps, long sets and seasonal music stay out of mixes and lists, unless wanted."""

from datetime import UTC, datetime, timedelta

import pytest

from linernotes.kg.extraction import unsuited
from linernotes.kg.formats.audio import read_track
from linernotes.kg.formats.records import Ref, Track
from linernotes.kg.resolution.track_kinds import kinds_of
from linernotes.ontology.namespaces import LN
from tests.audio_files import write_audio
from tests.support import Cli, copy_store

SONGS = {f"Song {number}" for number in range(6)}
CHAPTERS, CAROLS = {"Loomings", "The Chase"}, {"Holly", "Ivy", "Wassail"}
ODD_ONES = {"Door": 8, "All Night": 7200, "Stage Announcement": 70}
JANUARY, ADVENT = datetime(2024, 1, 20, tzinfo=UTC), datetime(2023, 12, 10, tzinfo=UTC)


def pretend_it_is(monkeypatch, moment):
    monkeypatch.setattr(unsuited, "today", moment.date)


def plays(titles, artist, moment):
    times = (moment - timedelta(hours=hours) for hours in range(100))
    return [f"{artist},{title},{next(times):%Y-%m-%d %H:%M}" for title in sorted(titles) * 3]


def import_plays(cli, folder, rows):
    (folder / "plays.csv").write_text("\n".join(["artist,track,time", *rows]))
    cli("import", folder / "plays.csv", "--user", "ann")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unsuited")
    tracks = [("Low", title, "Slowcore", 200) for title in SONGS]
    tracks += [("Low", title, "Slowcore", seconds) for title, seconds in ODD_ONES.items()]
    tracks += [("Melville", title, "Audiobook", 1800) for title in CHAPTERS]
    tracks += [("Low", title, "Christmas", 200) for title in CAROLS]
    for artist, title, genre, seconds in tracks:
        tags = {"artist": artist, "title": title, "genre": genre}
        write_audio(folder / f"music/{title}.flac", seconds=seconds, **tags)
    cli, long_ago = Cli(folder / "store"), JANUARY - timedelta(days=180)
    cli("import", folder / "music")
    rows = plays({"Song 0", "Holly"}, "Low", long_ago) + plays(CHAPTERS, "Melville", long_ago)
    import_plays(cli, folder, rows)
    cli("train")
    return cli


@pytest.fixture
def home(trained, tmp_path, monkeypatch):
    pretend_it_is(monkeypatch, JANUARY)
    return Cli(copy_store(trained.store, tmp_path / "home"))


def mixed(cli, *options):
    return set(cli.names("mix", "ann", *options))


@pytest.mark.slow
def test_a_mix_and_a_list_have_only_the_songs_and_why_not_names_the_rule(home):
    home("train")
    assert mixed(home) == SONGS
    assert set() < set(home.names("recommend", "ann", "--kind", "tracks")) < SONGS
    rules = {"Door": "scrap", "All Night": "half an hour", "The Chase": "speech"}
    for title, words in (rules | {"Ivy": "Christmas music"}).items():
        assert words in home("explain", "ann", title)


def test_what_is_asked_for_is_in(home):
    assert mixed(home, "--genre", "Audiobook") == CHAPTERS
    assert mixed(home, "--where", "?track a ln:LongSet") == {"All Night"}
    sets = home.names("recommend", "ann", "--kind", "tracks", "--where", "?item a ln:LongSet")
    assert sets == ["All Night"]
    assert mixed(home, "--like", "Ivy") & CAROLS
    assert mixed(home, "--like", "Low") <= SONGS


def test_seasonal_music_is_in_during_its_season(home, monkeypatch):
    pretend_it_is(monkeypatch, ADVENT)
    assert mixed(home) == SONGS | CAROLS


def test_what_a_member_plays_now_is_in_but_not_the_carols_of_the_season_just_past(
    home, tmp_path, monkeypatch
):
    new_year = datetime(2024, 1, 2, tzinfo=UTC)
    pretend_it_is(monkeypatch, new_year)
    rows = plays(CHAPTERS, "Melville", new_year) + plays(CAROLS, "Low", new_year - timedelta(8))
    import_plays(home, tmp_path, rows)
    assert mixed(home) == SONGS | CHAPTERS


@pytest.mark.parametrize(
    ("title", "genres", "seconds", "kinds"),
    [
        ("Teil 3", ["Hörspiel"], 180, [LN.Speech]),
        ("Chapter 3", [], 900, [LN.Speech]),
        ("Chapter 24", [], 222, []),
        ("Whitey on the Moon", ["Spoken Word", "Soul"], 120, []),
        ("Interview with the Angel", [], 200, []),
        ("Public Service Announcement", [], 200, []),
        ("Steve Berman (Skit)", [], None, [LN.Scrap]),
        ("Applause", [], 35, [LN.Scrap]),
        ("Applause", [], 212, []),
        ("Bitches Brew", ["Jazz"], 1620, []),
        ("Sleigh Ride", ["Holiday"], 180, [LN.ChristmasMusic]),
        ("Holiday", ["Pop"], 240, []),
        ("Silent Night", ["Pop"], 180, [LN.ChristmasMusic]),
        ("Encore Break", ["Rock"], 120, [LN.Scrap]),
    ],
)
def test_a_kind_is_told_from_a_song_that_only_sounds_like_it(title, genres, seconds, kinds):
    track = Track(Ref(title), genres=tuple(genres), milliseconds=seconds and 1000 * seconds)
    assert list(kinds_of(track)) == kinds


@pytest.mark.parametrize(("artist", "kinds"), [("Le Guin", [LN.Speech]), ("audiobooks", [])])
def test_a_folder_of_audiobooks_makes_speech_of_any_genre_unless_it_is_a_bands(
    tmp_path, artist, kinds
):
    write_audio(tmp_path / "Audiobooks/Sea/1.flac", artist=artist, title="One", genre="Fantasy")
    assert list(kinds_of(read_track(tmp_path, "Audiobooks/Sea/1.flac"))) == kinds


def test_a_composed_playlist_has_carols_only_if_it_continues_carols(cli, write, monkeypatch):
    pretend_it_is(monkeypatch, JANUARY)
    lists = {
        "ann,Mine": ["One", "Two"],
        "bob,Party": ["One", "Two", "Three", "Stage Banter", "Christmas 1", "Christmas 2"],
        "cy,Carols": ["Christmas 1"],
    }
    rows = [
        f"{owned},Band {title[::-1]},{title},Rock"
        for owned, titles in lists.items()
        for title in titles
    ]
    cli("import", write("lists.csv", "\n".join(["user,playlist,artist,track,genres", *rows])))
    cli("train")
    assert cli.names("compose", "ann") == ["Three"]
    assert "Christmas 2" in cli.names("compose", "--like", "Carols")


def test_an_author_of_audiobooks_is_no_old_favourite(home, tmp_path):
    import_plays(home, tmp_path, plays({"Alone"}, "Ida", JANUARY))
    assert home.names("recommend", "ann", "--rediscover") == ["Low"]
