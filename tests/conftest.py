import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def require():
    """Skip a test whose outside data or program is missing, except in CI, where it fails."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def data(require):
    """The folder of real data sets."""
    folder = os.environ.get("LINERNOTES_DATA", "")
    require(folder and Path(folder).is_dir(), "LINERNOTES_DATA does not name the data folder")
    return Path(folder).resolve()
