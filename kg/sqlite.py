"""SQLite as the log and the ledger use it: durable, and readable while it is written."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from kg.errors import DiskError

PATIENCE = 60
"""Seconds to wait for another process's transaction."""
_SETTINGS = """PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA journal_size_limit = 50000000;"""


def connect(file: Path | str, schema: str) -> sqlite3.Connection:
    database = sqlite3.connect(file, PATIENCE, isolation_level=None, check_same_thread=False)
    database.executescript(f"{_SETTINGS} {schema}")
    return database


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


@contextmanager
def reporting(file: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise DiskError(
            f"The store's {file.name} failed ({error}), and nothing was saved. "
            "Check the free space and the permissions."
        ) from None


class PrivateFile:
    """For secrets: only its owner reads it, and what is deleted leaves no trace in it."""

    def __init__(self, file: Path, schema: str) -> None:
        self.file, self._schema = file, f"PRAGMA secure_delete = ON; {schema}"

    def _rows(self, query: str, *values: object) -> list[Any]:
        if not self.file.exists():
            return []
        with reporting(self.file), closing(connect(self.file, self._schema)) as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        self.file.touch(0o600)
        with reporting(self.file), closing(connect(self.file, self._schema)) as database:
            with transaction(database):
                yield database
            # The write-ahead file would keep what was deleted.
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
