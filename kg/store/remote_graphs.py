"""Whole graphs on a remote server: read in pages, and written by the Graph Store Protocol."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from urllib.parse import urlencode
from urllib.request import Request

import pyoxigraph as ox

from kg.errors import RemoteError, UserError
from kg.identity import mint
from kg.sparql_client import Binding, Client, checked_address
from ontology.namespaces import IRI, XSD
from ontology.syntax import Term
from queries.binder import substitute

PAGE_ROWS = 200_000
UPLOAD_BYTES = 4_000_000
_KNOWN = {
    "/query": ("/update", "/store"),  # Oxigraph
    "/sparql": ("/sparql-auth", "/sparql-graph-crud-auth"),  # Virtuoso
}
_VARIABLES = "LINERNOTES_UPDATE_URL", "LINERNOTES_GRAPH_STORE_URL"


def _timeout() -> float:
    text = os.environ.get("LINERNOTES_TIMEOUT", "60")
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) < 1e6:
        raise UserError("LINERNOTES_TIMEOUT must be a number of seconds.")
    return float(text)


class RemoteGraphs:
    def __init__(self, endpoint: str, notify: Callable[[str], None]) -> None:
        user, password = (os.environ.get(f"LINERNOTES_{name}", "") for name in ("USER", "PASSWORD"))
        self._client = Client(
            endpoint, _timeout(), notify, credentials=(user, password) if user else None
        )
        self._notify = notify

    def _address(self, which: int) -> str:
        """Of updates (0) or of the graph store (1)."""
        if given := os.environ.get(_VARIABLES[which]):
            return checked_address(given)
        root, _, last = self._client.endpoint.rstrip("/").rpartition("/")
        if f"/{last}" not in _KNOWN:
            raise UserError(f"To write to this server, set {' and '.join(_VARIABLES)}.")
        return root + _KNOWN[f"/{last}"][which]

    def select(self, name: str, **terms: Term) -> list[dict[str, str]]:
        rows = self._client.select(substitute(f"remote/{name}", **terms))
        return [{key: cell["value"] for key, cell in row.items()} for row in rows]

    def _write(self, request: Request) -> None:
        """Changing a large graph takes a server far longer than answering a query."""
        self._client.send(request, 15 * self._client.timeout)

    def update(self, name: str, **terms: Term) -> None:
        text = substitute(f"remote/{name}.ru", **terms)
        self._write(
            Request(self._address(0), text.encode(), {"Content-Type": "application/sparql-update"})
        )

    def _graph_address(self, graph: str) -> str:
        return f"{self._address(1)}?{urlencode({'graph': graph})}"

    def delete(self, graph: str) -> None:
        self._write(Request(self._graph_address(graph), method="DELETE"))

    def upload(self, graph: str, lines: Iterable[str]) -> None:
        """Add lines of N-Triples, which is also Turtle, the one syntax that every server takes."""
        source, sent = iter(lines), 0
        while True:
            body = bytearray()
            while len(body) < UPLOAD_BYTES and (some := list(islice(source, 10))):
                body += "".join(some).encode()
                sent += len(some)
            if not body:
                return
            self._notify(f"Uploading: {sent:,} triples")
            self._write(
                Request(self._graph_address(graph), bytes(body), {"Content-Type": "text/turtle"})
            )

    def count(self, graph: str) -> int:
        return int(self.select("count", graph=IRI(graph))[0]["triples"])

    def download(self, graph: str, base: str) -> Iterator[ox.Triple]:
        """Every triple, or an error. A server may send fewer rows than asked, and not say so."""
        total, offset = self.count(graph), 0
        seen: set[int] = set()
        query = substitute("remote/page", graph=IRI(graph))
        while offset < total:
            self._notify(f"Downloading: {offset:,} of {total:,} triples")
            rows = self._client.select(f"{query}LIMIT {PAGE_ROWS} OFFSET {offset}", whole=False)
            if not rows:
                break
            offset += len(rows)
            for row in rows:
                triple = _triple(row, base)
                seen.add(hash(triple))
                yield triple
        if len(seen) != total:
            raise RemoteError(
                f"The server sent {len(seen):,} of the {total:,} triples of {graph}. "
                "Raise its limit on results, or try again if the graph was being changed."
            )


def _triple(row: Binding, base: str) -> ox.Triple:
    def node(cell: dict[str, str]) -> ox.NamedNode:
        return ox.NamedNode(
            mint(base, "node", "", cell["value"]) if cell["type"] == "bnode" else cell["value"]
        )

    value: ox.NamedNode | ox.Literal
    try:
        cell = row["value"]
        if "literal" not in cell["type"]:
            value = node(cell)
        elif "xml:lang" in cell:
            value = ox.Literal(cell["value"], language=cell["xml:lang"])
        else:
            text = row.get("digits", {}).get("value") or cell["value"]
            value = ox.Literal(text, datatype=ox.NamedNode(cell.get("datatype", XSD.string)))
        return ox.Triple(node(row["subject"]), node(row["property"]), value)
    except (ValueError, KeyError) as error:
        raise RemoteError(
            f"The server holds a malformed triple ({error}). Remove it there."
        ) from None
