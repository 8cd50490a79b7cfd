"""The facts as an RDF file."""

import gzip
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO, cast

import pyoxigraph as ox

from kg.errors import UserError
from kg.files import replacing
from kg.graphs import holds_facts, role_of
from kg.resolution.ledger import Ledger
from kg.resolution.quads import Block, all_blocks
from kg.store.loading import document, in_chunks
from kg.store.snapshot import Snapshot
from kg.wellformed import require_well_formed
from ontology.namespaces import PREFIXES

SYNTAXES = {
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
    ".jsonld": ox.RdfFormat.JSON_LD,
    ".ttl": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".rdf": ox.RdfFormat.RDF_XML,
}
_CHUNK = 30_000
"""Triples that are in memory at once."""


def syntax_for(file: Path) -> ox.RdfFormat:
    syntax = SYNTAXES.get(Path(file.name.lower().removesuffix(".gz")).suffix)
    if syntax is None:
        raise UserError(
            f"Give {file.name} one of the endings {', '.join(SYNTAXES)}, with or without .gz."
        )
    return syntax


def _quads(blocks: Iterable[Block], base: str, named: bool) -> Iterator[ox.Quad]:
    """By way of a database in memory, so that each value is spelt as the graph spells it."""

    def held(chunk: list[Block]) -> ox.Store:
        texts = (f"<{each.graph}> {{{each.text}}}\n" if named else each.text for each in chunk)
        database = ox.Store()
        database.bulk_load(document(texts, base), ox.RdfFormat.TRIG, lenient=True)
        return database

    with ThreadPoolExecutor(1) as loader:
        ready: Iterable[ox.Store] = ()
        for chunk in in_chunks(blocks, _CHUNK):
            coming = loader.map(held, [chunk])
            yield from chain.from_iterable(ready)
            ready = coming
        yield from chain.from_iterable(ready)


def facts_of(snapshot: Snapshot, ledger: Ledger, keep_graphs: bool) -> Iterator[ox.Quad]:
    """Each stated fact in the named graphs that it was imported in, or else the default graph.

    They come from the ledger, since the database takes four times as long to spell them out.
    """
    role, is_fact = cache(role_of), cache(holds_facts)
    apart = ["inferred", None] if keep_graphs else ["inferred"]
    written: set[ox.Triple] = set()
    if any(role(name) in apart for name in snapshot.graph_names()):
        blocks = (
            block for block in all_blocks(ledger) if block.graph and role(block.graph) in apart
        )
        for quad in _quads(blocks, snapshot.base, named=True):
            written.add(quad.triple)
            if role(str(quad.graph_name)[1:-1]) is None:
                yield quad
    blocks = (block for block in all_blocks(ledger) if is_fact(block.graph))
    facts = _quads(blocks, snapshot.base, named=False)
    yield from (quad for quad in facts if quad.triple not in written) if written else facts


def write_rdf(quads: Iterable[ox.Quad], file: Path) -> int:
    """Write the file whole or not at all, and return how many statements it holds."""
    syntax, count = syntax_for(file), 0

    def counted() -> Iterator[ox.Quad]:
        nonlocal count
        for quad in quads:
            count += 1
            yield quad

    with replacing(file) as raw:
        zipped = file.suffix.lower() == ".gz"
        with (
            cast(IO[bytes], gzip.GzipFile("", "wb", 4, raw))
            if zipped
            else nullcontext(raw) as stream
        ):
            ox.serialize(counted(), stream, syntax, prefixes=PREFIXES)
        if syntax == ox.RdfFormat.RDF_XML:
            raw.seek(0)
            require_well_formed(
                cast(IO[bytes], gzip.GzipFile("", "rb", fileobj=raw)) if zipped else raw
            )
    return count
