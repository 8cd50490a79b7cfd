"""Loads blocks of Turtle into a database, each into its graph, its mirror and its index."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pyoxigraph as ox

from linernotes.kg.graphs import UNNAMED, role_of
from linernotes.kg.identity import HERE
from linernotes.kg.memory import return_free_memory
from linernotes.kg.resolution.ledger.nodes import TURTLE_PREFIXES
from linernotes.kg.resolution.quads import Block
from linernotes.kg.sharing import Sharing
from linernotes.kg.store.reading.day_index import index_of, index_triples
from linernotes.kg.store.reading.mirrors import mirror_of

CHUNK = 520_000
"""The triples in one bulk load, at about 1 kB of memory each. Fewer loads leave fewer files."""

SMALL_CHUNK = 300_000
"""The triples in one bulk load, where a large import still holds memory beside it."""

LOADERS = 2


def chunk_for(counters: int) -> int:
    """Return the triples per bulk load, after an import of so many counters in batches."""
    return min(max(counters // 4, SMALL_CHUNK), 1_000_000) if counters else CHUNK


def _document(texts: Iterable[str], base: str | None) -> bytes:
    """Join texts into a Turtle document. Given a base, make their portable IRIs absolute."""
    # A string with one emoji in it takes four bytes for each character, so bytes are joined.
    content = b"".join(map(str.encode, [TURTLE_PREFIXES, *texts]))
    return content.replace(f"<{HERE}".encode(), f"<{base}".encode()) if base else content


def _trig(blocks: Iterable[Block], base: str | None) -> bytes:
    texts: defaultdict[tuple[str, Sharing | None], list[str]] = defaultdict(list)
    for graph, text, _, sharing in blocks:
        texts[graph, sharing].append(text)
    parts = []
    for (graph, sharing), own in texts.items():
        parts += ["{\n" if graph == UNNAMED else f"<{graph}> {{\n", *own, "}\n"]
        if mirror := mirror_of(graph, sharing):
            parts += [f"<{mirror}> {{\n", *own, "}\n"]
        if sharing and role_of(graph) == "facts":
            parts += [f"<{index_of(graph)}> {{\n", *index_triples(own), "}\n"]
    return _document(parts, base)


def quads_of(blocks: Iterable[Block], base: str | None = None) -> Iterator[ox.Quad]:
    return ox.parse(_trig(blocks, base), ox.RdfFormat.TRIG, lenient=True)


def in_chunks(blocks: Iterable[Block], triples: int) -> Iterator[list[Block]]:
    """Group blocks into chunks of about so many triples, counting a mirrored one twice."""
    chunk, size = [], 0
    for block in blocks:
        chunk.append(block)
        size += 2 * block.size if block.sharing else block.size
        if size >= triples:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def bulk_load(
    database: ox.Store, blocks: Iterable[Block], base: str | None = None, triples: int = CHUNK
) -> int:
    """Load blocks in parallel chunks while serialising the next, and return the number of chunks.

    The chunks start together because the database starts to compact its files once one has arrived.
    """
    texts = (_trig(chunk, base) for chunk in in_chunks(blocks, triples))
    chunks = 0

    def load(text: bytes) -> None:
        return_free_memory()
        database.bulk_load(text, ox.RdfFormat.TRIG, lenient=True)

    with ThreadPoolExecutor(LOADERS) as loaders:
        loading: Iterable[None] = ()
        while ready := list(islice(texts, LOADERS)):
            list(loading)  # Wait for the earlier chunks, and raise their errors.
            loading = loaders.map(load, ready)
            chunks += len(ready)
            del ready  # Each text is then freed as soon as it is loaded.
        list(loading)
    return_free_memory()
    return chunks
