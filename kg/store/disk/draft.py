"""Builds the next generation of the graph. Nobody else sees it until it is committed."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import pyoxigraph as ox

from linernotes.kg.graphs import Graphs, graph_in_role
from linernotes.kg.identity import HERE
from linernotes.kg.resolution.ledger.ledger import Ledger
from linernotes.kg.resolution.quads import Block, Difference, all_blocks
from linernotes.kg.sharing import View
from linernotes.kg.store.disk import loading
from linernotes.kg.store.folder import Pointer
from linernotes.kg.store.reading.facts import Facts
from linernotes.kg.store.reading.oxigraph import Row
from linernotes.ontology import ONTOLOGY_FILE

SMALL = 20_000
"""The most triples that are added in a transaction. More are bulk-loaded."""

UNMERGED_LOADS = 4
"""The most bulk loads whose files are left uncompacted. More would slow down look-ups.

Compacting takes as long as loading, and Oxigraph leaves a small database's compacted files
uncompressed.
"""

LARGE_BYTES = 100_000_000
"""A smaller graph is loaded anew for each training, which also compacts its files."""
_BYTES_PER_REMOVAL = 3000
"""The bytes of graph that load in the time it takes to remove a triple."""

Published: TypeAlias = tuple[str, Sequence[str]]
"""The listener or the playlist that some results are of, if any, and their lines of N-Triples."""


def most_removals(generation: Path) -> int:
    """Return how many triples are quicker to remove than loading the graph. It is 0 if small."""
    size = sum(file.stat().st_size for file in (generation / "graph").iterdir())
    return size // _BYTES_PER_REMOVAL if size > LARGE_BYTES else 0


class Draft(Facts):
    """A generation that is being built. It can be queried like any other state."""

    def __init__(self, folder: Path, state: Pointer, models: Path) -> None:
        """Start an empty draft, which uses the folder `models` unless `new_models` is called."""
        super().__init__(ox.Store(), state, models)
        self.folder = folder
        self.is_copy = False
        self.has_new_models = False
        self.changed_results: set[ox.Quad] = set()
        self._scans: dict[tuple[View, str], list[Row]] = {}
        self._loads = 0

    @property
    def generation(self) -> Path:
        """The draft's own folder. Its models may still be those of the generation before."""
        return self.folder

    @property
    def store_folder(self) -> Path:
        """The folder of the store, which holds the folder of all generations."""
        return self.folder.parents[1]

    def _open(self, folder: Path | None) -> None:
        self._content.database = ox.Store(folder)
        self._changed()

    def _changed(self) -> None:
        self._content.cache.clear()
        self._scans.clear()

    def scan(self, query: str) -> list[Row]:
        """Answer a query about all things, and cache the rows until the draft's facts change."""
        if (self.view, query) not in self._scans:
            self._scans[self.view, query] = super().scan(query)
        return list(self._scans[self.view, query])

    def load(self, ledger: Ledger) -> None:
        """Fill the draft with the ledger's facts and no results."""
        self._open(self.folder / "graph")
        terms = [f"{quad.triple} .\n" for quad in ox.parse(path=ONTOLOGY_FILE)]
        ontology = Block(Graphs(HERE).ontology, "".join(terms), len(terms))
        blocks = chain([ontology], all_blocks(ledger))
        chunk = loading.chunk_for(ledger.nodes_aside)
        self._loads += loading.bulk_load(self._database, blocks, self.base, chunk)
        self._merge_above(UNMERGED_LOADS)
        self._changed()

    def link(self, generation: Path) -> None:
        """Start from hard links to another generation's files."""
        ox.Store.read_only(str(generation / "graph")).backup(self.folder / "graph")
        self._open(self.folder / "graph")
        self._loads = 1

    def copy(self, generation: Path) -> None:
        """Start as `link` does, in order to amend that generation's results."""
        self.link(generation)
        self.is_copy, self._loads = True, 0

    def apply(self, difference: Difference) -> None:
        """Remove and add the triples by which two states of the ledger differ."""
        self.remove(loading.quads_of(difference.removed, self.base))
        self._add(difference.added, self.base)
        self._changed()

    def _add(self, blocks: list[Block], base: str | None) -> None:
        if sum(block.size for block in blocks) <= SMALL:
            self._database.extend(loading.quads_of(blocks, base))
        else:
            self._loads += loading.bulk_load(self._database, blocks, base, loading.SMALL_CHUNK)

    def remove(self, quads: Iterable[ox.Quad]) -> None:
        """Remove quads, and each graph that is left empty."""
        graphs = set()
        held = [quad for quad in quads if quad in self._database]
        for quad in held:
            self._database.remove(quad)
            graphs.add(quad.graph_name)
        for graph in graphs:
            if not any(self._database.quads_for_pattern(None, None, None, graph)):
                self._database.remove_graph(graph)
        self._changed()

    def _blocks(self, results: Iterable[Published]) -> Iterator[Block]:
        for whose, lines in results:
            member_graph = self.member_graph_of(whose) if whose else None
            graph = (
                graph_in_role(member_graph.graph, "results")
                if member_graph
                else self.graphs.results
            )
            yield Block(
                graph, "".join(lines), len(lines), member_graph.sharing if member_graph else None
            )

    def publish(self, results: Iterable[Published]) -> None:
        """Add all results to a draft that has none."""
        blocks = self._blocks(results)
        first = list[Block]()
        size = 0
        while size <= SMALL and (block := next(blocks, None)):
            first.append(block)
            size += block.size
        if size > SMALL:
            self._loads += loading.bulk_load(self._database, chain(first, blocks))
        else:
            self._database.extend(loading.quads_of(first))
        self._content.cache.clear()  # Scans are of the facts, so they still hold.

    def amend(self, stale: Collection[str], results: Iterable[Published]) -> None:
        """Replace some lists, each with everything whose IRI continues its own."""
        fresh = set(loading.quads_of(self._blocks(results)))
        outdated = {quad for root in stale for quad in self._tree(root)}
        self.changed_results |= outdated ^ fresh
        self.remove(outdated - fresh)
        self._database.extend(fresh - outdated)
        self._changed()

    def _tree(self, root: str) -> Iterator[ox.Quad]:
        """Yield the quads about a list, and about the linked nodes whose IRIs continue its own."""
        quads = list(self._database.quads_for_pattern(ox.NamedNode(root), None, None, None))
        yield from quads
        for value in dict.fromkeys(quad.object for quad in quads):
            if isinstance(value, ox.NamedNode) and value.value.startswith(f"{root}/"):
                yield from self._tree(value.value)

    def new_models(self) -> Path:
        """Replace `models` with an empty folder for a training on these facts, and return it."""
        self.models, self.has_new_models = self.folder / "models", True
        self.state = replace(self.state, learnt=self.state.applied, redescribed=[])
        shutil.rmtree(self.models, ignore_errors=True)
        self.models.mkdir()
        return self.models

    def _merge_above(self, loads: int) -> None:
        if self._loads > loads:
            self._database.optimize()
            self._loads = 1

    def compact(self) -> None:
        """Compact the database's files if bulk loads have left too many.

        A training with members compacts sooner: their listens would otherwise set it off, and wait
        for it.
        """
        self._merge_above(1 if self._has_members() and self.has_new_models else UNMERGED_LOADS)
        self._loads = 0

    def finish(self) -> None:
        """Flush and close the database, and link the models into the generation's folder."""
        self.compact()
        self._database.flush()
        self.close()
        (self.folder / "graph" / "LOG").unlink(missing_ok=True)
        models = self.folder / "models"
        if self.models != models and self.models.exists():
            shutil.copytree(self.models, models, copy_function=os.link)
        models.mkdir(exist_ok=True)

    def close(self) -> None:
        """Let go of the database, which pyoxigraph closes with its last reference."""
        self._open(None)
