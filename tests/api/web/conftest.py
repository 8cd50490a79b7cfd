import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import Served


@pytest.fixture(scope="session")
def server(trained_sample):
    """On the trained sample. Tests that write use `own_server`."""
    with Served(trained_sample) as served:
        yield served


@pytest.fixture(scope="session")
def public_server(trained_sample):
    """For clients that send no token. A part of the sample is a private store."""
    with Served(trained_sample, "--public") as served:
        yield served


@pytest.fixture
def own_server(sample):
    with Served(sample) as served:
        yield served


@pytest.fixture(scope="session")
def listener(trained_sample):
    return trained_sample.json("recommend", "listener 1")["user"]["iri"]


@pytest.fixture(scope="module")
def browser(require):
    require(shutil.which("chromium"), "chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
