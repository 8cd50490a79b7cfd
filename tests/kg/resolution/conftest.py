import pytest

from tests.kg.resolution.ledgers import Books


@pytest.fixture
def books(tmp_path):
    made = Books(tmp_path)
    yield made
    made.ledger.close()
