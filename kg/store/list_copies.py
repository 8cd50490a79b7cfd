"""A line of text for each published list, in a file beside the graph, to read them all at once.

The file is written with the lists and never changes. Later generations link to it, and name the
lists that have been amended since. Whatever has no copy is read from the graph.
"""

import json
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

_LINES, _OUTDATED = "lists-1.tsv", "amended-lists.json"


class ListCopies:
    def __init__(self, generation: Path) -> None:
        self._lines, self._outdated = generation / _LINES, generation / _OUTDATED

    @contextmanager
    def writing(self) -> Iterator[Callable[[str, str], object]]:
        """Gives a function that takes a list's IRI and its line."""
        with self._lines.open("x", encoding="utf-8") as file:
            yield lambda iri, line: file.write(f"{iri}\t{line}\n")

    def take_over(self, generation: Path) -> None:
        if (generation / _LINES).exists():
            os.link(generation / _LINES, self._lines)
        if (generation / _OUTDATED).exists():
            shutil.copy(generation / _OUTDATED, self._outdated)

    def _amended(self) -> set[str]:
        return set(json.loads(self._outdated.read_bytes())) if self._outdated.exists() else set()

    def outdate(self, lists: Collection[str]) -> None:
        if self._lines.exists():
            amended = sorted(self._amended().union(lists))
            self._outdated.write_text(json.dumps(amended), encoding="utf-8")

    @cached_property
    def _starts(self) -> dict[str, int]:
        """Where each line starts that is still true."""
        starts, position = {}, 0
        if self._lines.exists():
            with self._lines.open("rb") as file:
                for row in file:
                    tab = row.index(b"\t")
                    starts[row[:tab].decode()] = position + tab + 1
                    position += len(row)
        return {iri: starts[iri] for iri in starts.keys() - self._amended()}

    def __len__(self) -> int:
        return len(self._starts)

    def line(self, iri: str) -> bytes | None:
        if iri not in self._starts:
            return None
        with self._lines.open("rb") as file:
            file.seek(self._starts[iri])
            return file.readline()
