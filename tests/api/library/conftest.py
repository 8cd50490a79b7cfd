import pytest

from tests.audio_files import write_shelf
from tests.music_servers import PASSWORDS, Supysonic


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    """Tests leave it as they found it."""
    return write_shelf(tmp_path_factory.mktemp("shelf") / "music")


@pytest.fixture(scope="session")
def supysonic(shelf, tmp_path_factory):
    with Supysonic(tmp_path_factory.mktemp("supysonic"), shelf) as server:
        yield server


@pytest.fixture
def subsonic(supysonic, monkeypatch):
    """With no playlists and no stars, and ann's password at hand."""
    monkeypatch.setenv("LINERNOTES_SUBSONIC_PASSWORD", PASSWORDS["ann"])
    supysonic.clear()
    return supysonic
