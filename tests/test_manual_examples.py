"""The manual's examples on the sample store print what the manual shows."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

import linernotes

ROOT = Path(__file__).parents[1]


def block(page, language):
    """Return a page's first fenced block in that language."""
    text = (ROOT / page).read_text("utf-8")
    return re.search(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)[1]


def printed(cli, command):
    status, out, err = cli.run(*shlex.split(command.removeprefix("linernotes")))
    assert status == 0, err
    return err + out


def assert_example_is_true(cli, page):
    """Run the last command of a page's first example, which may leave out lines or their ends."""
    command, *shown = block(page, "console").split("$ ")[-1].splitlines()
    output = printed(cli, command)
    assert shown
    assert [line for line in shown if line not in output] == [], output


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/artists.md",
        "docs/commands.md",
        "docs/evaluation.md",
        "docs/playlists.md",
        "docs/tracks.md",
    ],
)
def test_a_pages_first_example_prints_what_it_shows(started_demo, page):
    assert_example_is_true(started_demo, page)


def test_the_example_of_a_method_of_ones_own_gets_its_figures(started_demo, tmp_path, monkeypatch):
    page = "docs/comparing.md"
    monkeypatch.chdir(tmp_path)
    printed(started_demo, block(page, "sh"))
    Path("popular.py").write_text(block(page, "python"))
    runpy.run_path("popular.py")
    assert_example_is_true(started_demo, page)


def test_an_item_prints_in_python_as_the_manual_shows(started_demo):
    best = linernotes.open(started_demo.store).recommend("listener 2").items[0]
    assert repr(best) == block("docs/python.md", "text").rstrip()
