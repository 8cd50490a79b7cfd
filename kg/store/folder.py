"""Manages a store's files: the pointer, the writer's lock, readers' leases and clean-up.

    store.json        the format version, the base, and which ledger and generation are current
    log.sqlite        what was said, which cannot be rebuilt
    state.sqlite      accounts, secrets, paths, jobs and settings, which cannot either
    ledgers/N.sqlite  what follows from the log, entry by entry
    generations/N/    graph/ (the facts with the results on top), models/, their manifest and a
                      lease file

A generation never changes once the pointer has named it. A write makes a new one, mostly out of
hard links, and then replaces the pointer, so a crash at any moment leaves one whole state.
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

from linernotes.kg.errors import BusyError, UserError

FORMAT = 3
"""The version of the way a store is laid out. A store records it."""

DEFAULT_BASE = "http://localhost:8337/id/"

POINTER, LOG, LOCK = "store.json", "log.sqlite", "writer.lock"
RUN_FILE = "run.json"
"""The record of the last training, among a generation's models."""
STRAY_FILES = {"lost+found", ".DS_Store"}
_UNFINISHED = "unfinished"
"""The file that marks an unfinished first write, as opposed to a store that lost its pointer."""


@dataclass(frozen=True)
class Pointer:
    """The content of `store.json`, which names the current ledger and generation."""

    base: str = DEFAULT_BASE
    revision: int = 0
    """How many changes the facts have seen."""
    commits: int = 0
    generation: int = 0
    ledger: int = 0
    applied: int = 0
    """The id of the last entry of the log that the graph holds."""
    learnt: int = 0
    """The id of the last entry that the models were trained on."""
    described: str = ""
    """The version of the catalogue. See `Facts.catalogue_version`."""
    descriptions: str = ""
    """The version of its descriptions. See `Facts.descriptions_version`."""
    redescribed: list[str] | None = None
    """The things whose descriptions may have changed since the training. None stands for all."""
    vocabulary: str = ""
    """A digest of the ontology, the genre scheme and the rules that the graph was made with."""
    log: str = ""
    """The fingerprint of the log up to `applied`."""
    ledger_checksum: int = 0
    ledger_stamp: str = ""
    manifest: int = 0
    """The checksum of the generation's manifest, which has those of its files."""
    mirrors: str = ""
    mirrored_models: str = ""
    """For the local copy of a remote store, the remote commit and the models that it holds."""
    facts: int = 0
    """In a store of format 1 that is yet to be migrated, the folder of its facts."""
    format: int = FORMAT


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class StoreFolder:
    """The paths and the locks of one store's folder."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.log = root / LOG

    def ledger(self, number: int) -> Path:
        return self.root / "ledgers" / f"{number}.sqlite"

    def generation(self, number: int) -> Path:
        return self.root / "generations" / str(number)

    def facts(self, number: int) -> Path:
        return self.root / "facts" / str(number)

    def pointer(self) -> Pointer | None:
        """Return the current state, or None where no store has been written yet."""
        file = self.root / POINTER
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

    def point_to(self, pointer: Pointer) -> None:
        """Flush a generation to the disk, and then make it current by replacing `store.json`."""
        folder = self.generation(pointer.generation)
        for path in [*folder.rglob("*"), folder, folder.parent, self.ledger(0).parent]:
            sync(path)
        draft = self.root / f"{POINTER}.new"
        draft.write_text(json.dumps(asdict(pointer), indent=2) + "\n", encoding="utf-8")
        sync(draft)
        draft.replace(self.root / POINTER)
        sync(self.root)
        (self.root / _UNFINISHED).unlink(missing_ok=True)

    @contextmanager
    def _numbering(self) -> Iterator[Path]:
        """Lock and yield the file with the last number given to a ledger or a generation.

        The lock also keeps a new folder from being swept before its maker has leased it.
        """
        file = self.root / "last-draft"
        with file.open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield file

    def _next_number(self, file: Path) -> int:
        """Return a number that no ledger or generation has had.

        A failed draft's is not reused, since its database may still be open.
        """
        last = file.read_bytes()
        pointer = self.pointer() or Pointer()
        used = [int(path.stem) for path in self.root.glob("*/[0-9]*") if path.stem.isdecimal()]
        number = 1 + max(int(last) if last.isdigit() else 0, pointer.generation, *used)
        file.write_text(str(number))
        return number

    def new_ledger(self) -> int:
        self.ledger(0).parent.mkdir(exist_ok=True)
        with self._numbering() as file:
            return self._next_number(file)

    @contextmanager
    def new_generation(self) -> Iterator[int]:
        """Yield the number of a new, empty generation, and delete it unless it becomes current.

        It does not need the writer's lock.
        """
        with self._numbering() as file:
            number = self._next_number(file)
            folder = self.generation(number)
            folder.mkdir(parents=True)
            lease = (folder / "lease").open("wb")
            fcntl.flock(lease, fcntl.LOCK_SH)
        try:
            with lease:
                yield number
        finally:
            if (self.pointer() or Pointer()).generation != number:
                _delete_unless_leased(folder)

    @contextmanager
    def lock(self, purpose: str, timeout: float, notify: Callable[[str], None]) -> Iterator[None]:
        """Hold the writer's lock, or raise BusyError after `timeout` seconds.

        The system frees the lock if the process dies.
        """
        self._claim()
        with (self.root / LOCK).open("a+", encoding="utf-8") as file:
            deadline = time.monotonic() + timeout
            told = False
            while not try_lock(file.fileno(), fcntl.LOCK_EX):
                file.seek(0)
                holder = file.read().strip()
                if time.monotonic() >= deadline:
                    raise BusyError(holder)
                if holder and not told:
                    notify(f"Waiting for {holder}")
                    told = True
                time.sleep(0.01)
            if self.pointer() is None:
                (self.root / _UNFINISHED).touch()
            file.truncate(0)
            os.write(file.fileno(), f"{purpose} (process {os.getpid()})\n".encode())
            try:
                yield
            finally:
                file.truncate(0)

    def _claim(self) -> None:
        """Create the folder, private to its owner, but never among someone else's files."""
        if self.pointer() is None:
            if self.root.is_file():
                raise UserError(f"{self.root} is a file. Give --store a folder.")
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            names = {path.name for path in self.root.iterdir()} - STRAY_FILES
            if names and LOCK not in names:
                raise UserError(
                    f"{self.root} holds other files and is not a store. "
                    "Give --store a new or empty folder."
                )
            if names & {LOG, "facts"} and _UNFINISHED not in names and self.pointer() is None:
                raise UserError(
                    f"{self.root / POINTER} is missing. The data is intact; restore that file."
                )
            self.root.chmod(0o700)

    def require_hard_links(self) -> None:
        """Raise UserError if the file system has no hard links.

        Without them, every listen would copy the whole graph.
        """
        probe = self.root / "link-probe"
        probe.unlink(missing_ok=True)
        try:
            os.link(self.root / LOCK, probe)
        except OSError as error:
            raise UserError(
                f"No hard link can be made in {self.root} ({error.strerror}), and a store needs "
                "them. FAT, exFAT and many network shares have none: use another file system."
            ) from None
        probe.unlink()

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
        """Delete the old ledgers and generations, and return whether none is still in use.

        The caller must hold the writer's lock.
        """
        pointer = self.pointer() or Pointer()
        for file in self.root.glob("ledgers/*"):
            if file.stem != str(pointer.ledger):
                file.unlink(missing_ok=True)
        if pointer.format == FORMAT:
            shutil.rmtree(self.facts(0).parent, ignore_errors=True)
        with self._numbering():
            old = set(self.root.glob("generations/*")) - {self.generation(pointer.generation)}
        deleted = [_delete_unless_leased(folder) for folder in old]
        return all(deleted)


def _delete_unless_leased(folder: Path) -> bool:
    with suppress(FileNotFoundError), (folder / "lease").open("rb") as lease:
        if not try_lock(lease.fileno(), fcntl.LOCK_EX):
            return False
        (folder / "lease").unlink()
    shutil.rmtree(folder, ignore_errors=True)
    return True


def try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
