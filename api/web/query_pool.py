"""The worker processes that answer queries from outside."""

import json
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict

from flask import abort
from werkzeug.exceptions import HTTPException, ServiceUnavailable, UnprocessableEntity

from api.web.limits import MIB, Limits

Worker = subprocess.Popen[bytes]


class QueryPool:
    def __init__(self, location: str, limits: Limits) -> None:
        self.limits = limits
        # -P keeps the current folder off the import path.
        self._command = [
            sys.executable,
            "-P",
            "-m",
            "api.web.query_worker",
            location,
            json.dumps(asdict(limits)),
        ]
        self._idle: list[Worker] = []
        self._running = threading.Semaphore(limits.workers)
        self._admitted = threading.Semaphore(2 * limits.workers)

    def _start(self) -> Worker:
        """In a process group of its own, so that Ctrl-C lets it finish its query."""
        pipe = subprocess.PIPE
        return subprocess.Popen(
            self._command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=0
        )

    def _take(self) -> Worker:
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _end(worker)
            return worker
        return self._start()

    def warm_up(self) -> None:
        self._idle.append(self._start())

    def close(self) -> None:
        while self._idle:
            _end(self._idle.pop())

    def ask(
        self,
        query: str,
        media: Mapping[str, str | None],
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
        *,
        for_spreadsheet: bool = False,
    ) -> tuple[str, bytes]:
        """The whole result and its media type, chosen from `media` by the form of the answer."""
        if len(query.encode()) > self.limits.query_bytes:
            abort(413, f"The query is over {self.limits.query_bytes:,} bytes. Shorten it.")
        job = {
            "query": query,
            "media": media,
            "default_graphs": default_graphs,
            "named_graphs": named_graphs,
            "for_spreadsheet": for_spreadsheet,
        }
        # Only so many may wait, or slow queries would hold every thread that serves pages.
        if not self._admitted.acquire(blocking=False):
            raise ServiceUnavailable("Too many queries are running. Try again soon.", retry_after=2)
        try:
            with self._running:
                status, chosen, body = self._run(json.dumps(job).encode())
        finally:
            self._admitted.release()
        if status == 406:
            abort(406, f"The answer is a {chosen}, and Accept names no format for one.")
        if status != 200:
            abort(status, body.decode())
        return chosen, body

    def _run(self, job: bytes) -> tuple[int, str, bytes]:
        worker = self._take()
        assert worker.stdin and worker.stdout
        with suppress(OSError, ValueError):
            worker.stdin.write(job + b"\n")
            worker.stdin.flush()
            status, media, length = json.loads(worker.stdout.readline())
            if len(body := worker.stdout.read(length)) == length:
                self._idle.append(worker)
                return status, media, body
        raise self._cause_of_death(_end(worker))

    def _cause_of_death(self, status: int) -> HTTPException:
        if status == -signal.SIGALRM:
            limit = f"{self.limits.seconds:g} s"
            return ServiceUnavailable(f"The query ran past the time limit of {limit}. Narrow it.")
        if status in (-signal.SIGSEGV, -signal.SIGBUS):
            return UnprocessableEntity("The query is too deeply nested or chained. Simplify it.")
        limit = f"{self.limits.memory_bytes // MIB} MiB"
        return ServiceUnavailable(f"The query failed, most likely at the memory limit of {limit}.")


def _end(worker: Worker) -> int:
    worker.kill()
    with suppress(OSError), worker:
        pass
    return worker.wait()
