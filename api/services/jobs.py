"""Long work that the server has accepted, kept in the store's folder until it has been done.

    jobs/waiting/ID.json   from the moment it is accepted, so a restart takes it up again
    jobs/LANE/ID.json      its outcome, for a week
    jobs/work/ID/          its progress and scratch files, while it runs

`job_runner` starts each in a process of its own.
"""

import fcntl
import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from kg.errors import NotFoundError, UserError
from kg.files import replacing
from kg.identity import portable
from kg.store.folder import sync

MAX_WAITING = 3
"""For each person."""
MAX_ENDED = 20
"""For each person."""
KEPT_SECONDS = 7 * 24 * 3600
WRITING, TRAINING = LANES = "writing", "training"
"""Each lane runs one job at a time. Training takes no lock, so nothing needs to wait for it."""

Outcome: TypeAlias = dict[str, Any]
"""What a task has to tell, as JSON. The job's page shows its "message"."""
Task: TypeAlias = Callable[..., Outcome]
"""A module's function of a store, a `Progress` and the job's arguments by name.

It runs again from the start if the server stopped meanwhile, so doing it twice must do no harm.
"""


@dataclass(frozen=True)
class Job:
    id: str
    task: str
    title: str
    """Such as "Importing your files". It names nobody."""
    arguments: dict[str, Any] = field(default_factory=dict)
    owner: str | None = None
    """The member who started it. None for the operator and the server."""
    about: tuple[str, ...] = ()
    """The listeners whom it may name. It is deleted when one of them is forgotten."""
    back: str = ""
    """The address to go on to."""
    lane: str = WRITING
    accepted: float = field(default_factory=time.time)
    attempts: int = 0
    process: int | None = None
    ended: float | None = None
    outcome: Outcome = field(default_factory=dict)
    failure: str = ""
    details: str = ""
    """More on a failure, for the operator alone."""

    def may_name(self, listener: str) -> bool:
        """The report on a data set may name anybody."""
        return listener in self.about or (not self.about and "report" in self.outcome)


def key_of(listener: str, base: str) -> str:
    """How a job names a listener, so that it outlasts a move of the store."""
    return portable(listener, base)


def new_id() -> str:
    return secrets.token_hex(16)


def is_id(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{32}", text))


def name_of(task: Task) -> str:
    return f"{task.__module__}:{task.__name__}"


def _read(file: Path) -> Job | None:
    try:
        fields = json.loads(file.read_bytes())
    except FileNotFoundError:
        return None
    return Job(**fields | {"about": tuple(fields["about"])})


class Jobs:
    def __init__(self, folder: Path) -> None:
        self._root = folder / "jobs"

    def _file(self, state: str, id: str) -> Path:
        return self._root / state / f"{id}.json"

    def _all(self, *states: str) -> list[Job]:
        files = (file for state in states for file in (self._root / state).glob("*.json"))
        jobs = filter(None, map(_read, files))
        return sorted(jobs, key=lambda job: job.accepted)

    def _save(self, state: str, job: Job) -> None:
        file = self._file(state, job.id)
        file.parent.mkdir(exist_ok=True)
        with replacing(file) as stream:
            stream.write(json.dumps(asdict(job)).encode())
        sync(file.parent)

    def lock_file(self, name: str) -> Path:
        self._root.mkdir(mode=0o700, exist_ok=True)
        return self._root / f"{name}.lock"

    @contextmanager
    def _editing(self) -> Iterator[None]:
        with self.lock_file("editing").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def work_folder(self, id: str) -> Path:
        return self._root / "work" / id

    def waiting(self) -> list[Job]:
        """Oldest first, with those that are running."""
        return self._all("waiting")

    def ended(self, lane: str | None = None) -> list[Job]:
        return self._all(lane) if lane else self._all(*LANES)

    def is_waiting(self, id: str) -> bool:
        return self._file("waiting", id).exists()

    def find(self, id: str) -> Job:
        for state in ("waiting", *LANES) if is_id(id) else ():
            if job := _read(self._file(state, id)):
                return job
        raise no_such_job()

    def add(
        self,
        task: Task,
        title: str,
        arguments: Mapping[str, Any],
        *,
        owner: str | None = None,
        about: tuple[str, ...] = (),
        back: str = "",
        lane: str = WRITING,
    ) -> Job:
        """It is on the disk when this returns. A button pressed twice gives one job."""
        about = tuple(dict.fromkeys([*about, owner] if owner else about))
        job = Job(new_id(), name_of(task), title, dict(arguments), owner, about, back, lane)
        with self._editing():
            theirs = [each for each in self.waiting() if each.owner == owner]
            if theirs and (theirs[-1].task, theirs[-1].arguments) == (job.task, job.arguments):
                return theirs[-1]
            if sum(1 for each in theirs if each.lane == lane) >= MAX_WAITING:
                raise UserError(
                    f"You have {MAX_WAITING} jobs under way. Try again when one of them is done."
                )
            self._save("waiting", job)
        return job

    def update(self, id: str, **changes: Any) -> None:
        """Of a waiting job, unless it has been deleted."""
        with self._editing():
            if job := _read(self._file("waiting", id)):
                self._save("waiting", replace(job, **changes))

    def end(self, id: str, outcome: Outcome, failure: str = "", details: str = "") -> None:
        """Unless it has ended, or been deleted."""
        with self._editing():
            if job := _read(self._file("waiting", id)):
                if not job.task:
                    outcome, details = {}, ""
                ended = replace(
                    job, ended=time.time(), outcome=outcome, failure=failure, details=details
                )
                self._save(job.lane, ended)
                self._file("waiting", id).unlink()
                theirs = [each for each in self.ended(job.lane) if each.owner == job.owner]
                for each in theirs[:-MAX_ENDED]:
                    self._file(job.lane, each.id).unlink()

    def steps(self, id: str) -> list[str]:
        """What a running job has done so far. The last is what it is doing."""
        with suppress(FileNotFoundError):
            return list(json.loads((self.work_folder(id) / "steps.json").read_bytes()))
        return []

    def tell_steps(self, id: str, steps: list[str]) -> None:
        draft = self.work_folder(id) / "steps.new"
        draft.write_text(json.dumps(steps), encoding="utf-8")
        draft.replace(draft.with_suffix(".json"))

    def sweep(self) -> None:
        """Delete old outcomes, and what jobs that were cut short have left."""
        for job in self.ended():
            if (job.ended or 0) < time.time() - KEPT_SECONDS:
                self._file(job.lane, job.id).unlink(missing_ok=True)
        for folder in self._root.glob("work/*"):
            if not self.is_waiting(folder.name):
                shutil.rmtree(folder, ignore_errors=True)

    def forget(self, listener: str) -> None:
        """Delete the jobs that may name a listener. The job that forgets them goes on, nameless."""
        if not self._root.exists():
            return
        with self._editing():
            for state in "waiting", *LANES:
                for job in [job for job in self._all(state) if job.may_name(listener)]:
                    if state == "waiting" and job.process == os.getpid():
                        self._save(state, Job(job.id, "", job.title, accepted=job.accepted))
                    else:
                        self._file(state, job.id).unlink()
                        shutil.rmtree(self.work_folder(job.id), ignore_errors=True)


def no_such_job() -> NotFoundError:
    """The same for another person's job as for one that never was."""
    return NotFoundError("There is no such job. Those that have ended are kept for a week.")
