"""The artist engines' settings."""

from dataclasses import fields
from pathlib import Path

from recommender.items.settings import PRESETS, ArtistSettings


def test_the_docs_give_every_setting_with_its_value_in_each_preset():
    docs = (Path(__file__).parents[3] / "docs" / "artists.md").read_text("utf-8")
    for field in fields(ArtistSettings):
        values = (getattr(PRESETS[name], field.name) for name in ("default", "paper"))
        shown = " | ".join(str(value).lower().removesuffix(".0") for value in values)
        assert f"| `{field.name}` | {shown} |" in docs
