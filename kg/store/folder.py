"""An embedded store's files: the pointer, the writer's lock, readers' leases and clean-up.

    store.json        the format version, the base, and which two folders are current
    facts/N/          the facts: the only thing that cannot be rebuilt
    generations/N/    graph/ (the facts with the results on top), models/ and a lease file

A numbered folder never changes once the pointer has named it. A write makes new ones out of
hard links and then replaces the pointer, so a crash at any moment leaves one whole state.
"""

import fcntl
import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from kg.errors import BusyError, UserError
from kg.store.interface import FORMAT

_POINTER = "store.json"
_LOCK = "writer.lock"
_UNBORN = "unfinished"
"""Marks facts that a first write left behind, as opposed to those whose pointer was lost."""


@dataclass(frozen=True)
class Pointer:
    base: str
    revision: int
    facts: int
    generation: int
    vocabulary: str
    """A digest of the ontology that the facts' folder holds."""
    mirrors: str = ""
    """For the local copy of a remote store, the remote commit that it holds."""
    format: int = FORMAT


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class StoreFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def facts(self, number: int) -> Path:
        return self.root / "facts" / str(number)

    def generation(self, number: int) -> Path:
        return self.root / "generations" / str(number)

    def pointer(self) -> Pointer | None:
        """The current state, or None where no store has been written yet."""
        file = self.root / _POINTER
        try:
            fields = json.loads(file.read_bytes())
            if fields["format"] > FORMAT:
                raise UserError(
                    f"The store at {self.root} has format {fields['format']}, and this version "
                    f"reads up to {FORMAT}. Upgrade linernotes."
                )
            return Pointer(**fields)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{file} is damaged. Restore the store from a backup.") from None

    def next_number(self, current: int) -> int:
        """Never one that a failed draft had: its database may not have closed yet."""
        file = self.root / "last-draft"
        last = file.read_text() if file.exists() else ""
        number = max(current, int(last) if last.isdecimal() else 0) + 1
        file.write_text(str(number))
        return number

    def point_to(self, pointer: Pointer) -> None:
        for folder in self.facts(pointer.facts), self.generation(pointer.generation):
            for path in [*folder.rglob("*"), folder, folder.parent]:
                sync(path)
        draft = self.root / f"{_POINTER}.new"
        draft.write_text(json.dumps(asdict(pointer), indent=2) + "\n", encoding="utf-8")
        sync(draft)
        draft.replace(self.root / _POINTER)
        sync(self.root)
        (self.root / _UNBORN).unlink(missing_ok=True)

    @contextmanager
    def lock(self, purpose: str, patience: float, notify: Callable[[str], None]) -> Iterator[None]:
        """Be the only writer. The system frees the lock if the process dies."""
        self._claim()
        with (self.root / _LOCK).open("a+", encoding="utf-8") as file:
            deadline, told = time.monotonic() + patience, False
            while not _try_lock(file.fileno(), fcntl.LOCK_EX):
                file.seek(0)
                holder = file.read().strip() or "another writer"
                if time.monotonic() >= deadline:
                    raise BusyError(f"The store is held by {holder}. Try again when it is done.")
                if not told:
                    notify(f"Waiting for {holder}")
                    told = True
                time.sleep(0.02)
            if self.pointer() is None:
                (self.root / _UNBORN).touch()
            file.truncate(0)
            print(f"{purpose} (process {os.getpid()})", file=file, flush=True)
            yield

    def _claim(self) -> None:
        """Create the folder, private to its owner, but never among someone else's files."""
        if self.pointer() is None:
            if self.root.is_file():
                raise UserError(f"{self.root} is a file. Give --store a folder.")
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            names = {path.name for path in self.root.iterdir()} - {"lost+found", ".DS_Store"}
            if names and _LOCK not in names:
                raise UserError(
                    f"{self.root} holds other files and is not a store. "
                    "Give --store a new or empty folder."
                )
            if "facts" in names and _UNBORN not in names and self.pointer() is None:
                raise UserError(
                    f"{self.root / _POINTER} is missing. The facts are intact; restore that file."
                )
            self.root.chmod(0o700)

    @contextmanager
    def lease(self, generation: int) -> Iterator[bool]:
        """Keep a generation from being deleted. Yields False if it is already gone."""
        path = self.generation(generation) / "lease"
        try:
            file = path.open("rb")
        except FileNotFoundError:
            yield False
            return
        with file:
            fcntl.flock(file, fcntl.LOCK_SH)
            yield path.exists()

    def sweep(self) -> bool:
        """Under the lock, delete what the pointer does not name. False if some is in use."""
        all_gone = True
        pointer = self.pointer()
        current = pointer and (self.facts(pointer.facts), self.generation(pointer.generation))
        for folder in [*self.root.glob("facts/*"), *self.root.glob("generations/*")]:
            if current and folder in current:
                continue
            with suppress(FileNotFoundError), (folder / "lease").open("rb") as lease:
                if not _try_lock(lease.fileno(), fcntl.LOCK_EX):
                    all_gone = False
                    continue
                (folder / "lease").unlink()
            shutil.rmtree(folder, ignore_errors=True)
        return all_gone


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
