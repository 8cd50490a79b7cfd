"""Files that came through the site, kept between a dry run or a question and their import.

uploads/ID/upload.json   whose they are, and what has become of them
uploads/ID/files/N/      each file, until they are imported or discarded, or a day has passed
"""

import fcntl
import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import IO, Any, NamedTuple

from api.services.jobs import Jobs, Outcome, is_id, new_id
from api.services.limits import MAX_UPLOAD_BYTES, MIB
from kg.errors import DiskError, NotFoundError, UserError
from kg.files import replacing
from kg.store.folder import sync

KEPT_SECONDS = 24 * 3600
MAX_WAITING = 5
MAX_WAITING_BYTES = 2 * MAX_UPLOAD_BYTES
MAX_FINISHED = 20
"""These three are for each person."""
SPARE_BYTES = 256 * MIB
"""An upload leaves this much of the disk to everyone's listens."""


class TooManyUploadsError(UserError):
    """One person has too much waiting."""


class SentFile(NamedTuple):
    name: str
    """As the browser gave it."""
    content: IO[bytes]


@dataclass(frozen=True)
class Upload:
    id: str
    owner: str | None
    """The member who sent it. None for the operator."""
    listener: str | None
    """Whose music it is, as jobs name listeners. None for a data set or a catalogue."""
    new_name: str
    """The listener's name, if it was typed."""
    scope: str
    """Of the files' ids. Two uploads' ids meet only if the files are the same."""
    names: list[str]
    size: int
    received: float = field(default_factory=time.time)
    job: str = ""
    """The latest."""
    outcome: Outcome | None = None
    """Once the files are gone: the import's report, or why there was none."""

    @property
    def expires(self) -> float:
        return self.received + KEPT_SECONDS


def _file_name(file: SentFile) -> str:
    """A playlist may take its name from its file, so the name is kept, less any folders."""
    name = file.name.replace("\0", "").replace("\\", "/").rpartition("/")[2]
    return name[-60:].strip(". ") or "file"


def _measure(files: Sequence[SentFile]) -> tuple[str, int]:
    content, size = hashlib.sha256(), 0
    for file in files:
        while block := file.content.read(MIB):
            content.update(block)
            size += len(block)
        file.content.seek(0)
    return f"upload-{content.hexdigest()[:8]}", size


def no_such_upload() -> NotFoundError:
    """The same for another person's upload as for one that never was."""
    return NotFoundError("There is no such upload. Each is kept for a day: send the files again.")


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._root, self._jobs = folder / "uploads", Jobs(folder)

    @contextmanager
    def _editing(self) -> Iterator[None]:
        self._root.mkdir(mode=0o700, exist_ok=True)
        with (self._root / "editing.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _read(self, id: str) -> Upload | None:
        with suppress(FileNotFoundError):
            return Upload(**json.loads((self._root / id / "upload.json").read_bytes()))
        return None

    def _save(self, upload: Upload) -> None:
        with replacing(self._root / upload.id / "upload.json") as file:
            file.write(json.dumps(asdict(upload)).encode())
        sync(self._root / upload.id)

    def _all(self) -> list[Upload]:
        found = filter(None, (self._read(folder.name) for folder in self._root.glob("*/")))
        return sorted(found, key=lambda upload: upload.received)

    def _has_expired(self, upload: Upload) -> bool:
        return upload.expires < time.time() and not self._jobs.is_waiting(upload.job)

    def of(self, owner: str | None) -> list[Upload]:
        """Oldest first."""
        return [each for each in self._all() if each.owner == owner and not self._has_expired(each)]

    def find(self, id: str) -> Upload:
        upload = self._read(id) if is_id(id) else None
        if upload is None or self._has_expired(upload):
            raise no_such_upload()
        return upload

    def paths(self, upload: Upload) -> list[Path]:
        """A file's ids belong to the source that its folder is named for."""
        files = self._root / upload.id / "files"
        return [files / str(at) / upload.scope / name for at, name in enumerate(upload.names)]

    def _make_room(self, upload: Upload) -> None:
        theirs = self.of(upload.owner)
        waiting = [each for each in theirs if each.outcome is None]
        size = sum(each.size for each in waiting) + upload.size
        if len(waiting) >= MAX_WAITING or size > MAX_WAITING_BYTES:
            raise TooManyUploadsError(
                f"At most {MAX_WAITING} uploads of {MAX_WAITING_BYTES // MIB} MiB in all may wait. "
                "Import or discard one of yours first."
            )
        if shutil.disk_usage(self._root).free < upload.size + SPARE_BYTES:
            raise DiskError("The server's disk is too full for these files, and none was kept.")
        for each in [each for each in theirs if each.outcome is not None][:-MAX_FINISHED]:
            self._delete(each.id)

    def keep(
        self, files: Sequence[SentFile], owner: str | None, listener: str | None, new_name: str = ""
    ) -> Upload:
        """They are on the disk when this returns."""
        files = [file for file in files if file.name]
        if not files:
            raise UserError("Choose at least one file.")
        scope, size = _measure(files)
        upload = Upload(new_id(), owner, listener, new_name, scope, [*map(_file_name, files)], size)
        with self._editing():
            self._make_room(upload)
            (self._root / upload.id).mkdir()
            self._save(upload)
        try:
            for file, path in zip(files, self.paths(upload), strict=True):
                self._write(file, path)
        except OSError:
            self.discard(upload.id)
            raise
        return upload

    def _write(self, file: SentFile, path: Path) -> None:
        folders = [self._root / each for each in path.relative_to(self._root).parents]
        # Not the upload's own folder: if that has gone, its sender was forgotten meanwhile.
        for folder in reversed(folders[:-2]):
            folder.mkdir(exist_ok=True)
        with path.open("wb") as saved:
            shutil.copyfileobj(file.content, saved, MIB)
            saved.flush()
            os.fsync(saved.fileno())
        for folder in folders:
            sync(folder)

    def update(self, id: str, **changes: Any) -> None:
        """Unless it has been deleted. With an outcome, the files go."""
        with self._editing():
            if upload := self._read(id):
                self._save(replace(upload, **changes))
                if "outcome" in changes:
                    shutil.rmtree(self._root / id / "files", ignore_errors=True)

    def _delete(self, id: str) -> None:
        shutil.rmtree(self._root / id, ignore_errors=True)

    def discard(self, id: str) -> None:
        with self._editing():
            self._delete(id)

    def sweep(self) -> None:
        for upload in filter(self._has_expired, self._all()):
            self.discard(upload.id)

    def forget(self, listener: str) -> None:
        """Their uploads, and the reports on data sets, which may name anybody."""
        for upload in self._all():
            if upload.listener == listener or (upload.listener is None and upload.outcome):
                self.discard(upload.id)
