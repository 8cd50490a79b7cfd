"""Turns the ledger's nodes into triples in graphs, and finds how two states differ in those."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from linernotes.kg.graphs import UNNAMED, Graphs
from linernotes.kg.identity import HERE
from linernotes.kg.resolution.catalogue_changes import (
    few_together,
    only_names_new_music,
    redescribed_by,
)
from linernotes.kg.resolution.genre_scheme import scheme
from linernotes.kg.resolution.ledger.context import HELD, IN_BACKGROUND
from linernotes.kg.resolution.ledger.entailed import SAID_BY, entailed, with_entailed
from linernotes.kg.resolution.ledger.graph_placement import PLAYLISTS, Placement
from linernotes.kg.resolution.ledger.ledger import Ledger, layer_key, split_key
from linernotes.kg.resolution.ledger.nodes import EMPTY, Node, predicate, turtle, without_graph
from linernotes.kg.resolution.ledger.private_layer import additions
from linernotes.kg.sharing import Sharing
from linernotes.ontology.namespaces import FOAF, OWL

ENTRIES = f"{HERE}log/"
"""The prefix of the keys of the nodes that describe the log's entries."""

_ENRICHMENTS = f"{HERE}enrichment/"
_GRAPHS = Graphs(HERE)
_KNOWS = predicate(FOAF.knows)
FEW_NEWCOMERS = 100
"""The most new members for whom a write changes the graph rather than rebuilding it."""
_OF_PLAYS = tuple(
    f"{HERE}{kind}/" for kind in ("plays", "listen", "rating", "log", "listener", "same-artist")
)


class Block(NamedTuple):
    """Some triples of one graph, in Turtle."""

    graph: str
    text: str
    size: int
    sharing: Sharing | None = None
    """The level of the member whose triples they are, which decides their mirror."""


def _triples(ledger_key: str, node: Node, placement: Placement) -> set[Block]:
    """Return a block for each of a node's triples in each graph that holds it."""
    key, layer = split_key(ledger_key)
    triples = set()
    given = set(scheme().get(key, EMPTY).facts)
    mirrored = set[str]()
    if layer:
        shared = placement.node(key)
        lines = map(without_graph, with_entailed(shared).facts)
        if placement.is_public(placement.of_node(key, shared)):
            node = additions(shared, node)
            given.update(lines)
        else:
            # An anonymous member has the same tag, and the operator is to see it once.
            mirrored.update(lines)
    node_member = layer or placement.of_node(key, node)
    graph_of = _GRAPHS.log_of if key.startswith(ENTRIES) else _GRAPHS.facts_of
    inferred = {line for line in entailed(node) if line not in given}
    for line in (*node.facts, *inferred):
        fact, _, graph = line.partition("\t")
        if layer and graph.startswith(_ENRICHMENTS):
            graph = ""  # Nobody else could name that graph if it held a private triple.
        member = placement.of_fact(node, node_member, fact) if placement.members else None
        text = turtle(key, fact)
        sharing = None if fact in mirrored else placement.sharing(member)
        if fact not in given:
            is_unnamed = not (member or graph) and IN_BACKGROUND in node.notes
            triples.add(Block(UNNAMED if is_unnamed else graph_of(member), text, 1, sharing))
        if line in inferred:
            graph = _GRAPHS.inferred_of(member)
        if graph:
            triples.add(Block(graph, text, 1, sharing))
    return triples


def blocks(nodes: Iterable[tuple[str, Node]], placement: Placement) -> Iterator[Block]:
    """Yield the nodes' triples. A node that lies wholly in one graph makes a single block."""
    shared: str = _GRAPHS.facts
    for key, node in nodes:
        text = ";".join(node.facts)
        is_mixed = "\t" in text or ";^" in text or text.startswith("^") or key.startswith(ENTRIES)
        is_plain = node.notes in ((), (IN_BACKGROUND,))
        if (
            is_mixed
            or split_key(key)[1]
            or (not is_plain and entailed(node))
            or (placement.members and _may_span_graphs(node, text))
        ):
            yield from _triples(key, node, placement)
        elif text and placement.members and (node_member := placement.of_node(key, node)):
            graph = _GRAPHS.facts_of(node_member)
            size = len(node.facts)
            yield Block(graph, f"<{key}> {text} .\n", size, placement.sharing(node_member))
        elif text:
            where = UNNAMED if IN_BACKGROUND in node.notes else shared
            yield Block(where, f"<{key}> {text} .\n", len(node.facts))


def _may_span_graphs(node: Node, text: str) -> bool:
    """Return whether some of its facts may lie elsewhere than the others."""
    return f"<{PLAYLISTS}" in text or _KNOWS in text or bool(node.notes and node.noted(SAID_BY))


@cache
def _scheme_block() -> Block:
    _, texts, sizes, _ = zip(*blocks(scheme().items(), Placement(None)), strict=True)
    return Block(_GRAPHS.facts, "".join(texts), sum(sizes))


def all_blocks(ledger: Ledger) -> Iterator[Block]:
    """Yield the triples of the genre scheme and of the whole ledger."""
    yield _scheme_block()
    yield from blocks(ledger.nodes(), Placement(ledger))


def facts_lost(old: Ledger, new: Ledger, after: int) -> int:
    """Return how many fewer facts the new ledger has. The two are equal up to `after`."""

    def size(nodes: Iterable[tuple[str, Node | None]]) -> int:
        own = (node for key, node in nodes if node and not key.startswith(ENTRIES))
        return sum(len(set(map(without_graph, node.facts))) for node in own)

    if not after or old.has_changed_much(after):
        return size(old.nodes()) - size(new.nodes())
    keys = old.changed_after(after) | new.changed_after(after)
    before, now = (size((key, each.fetch(key)) for key in keys) for each in (old, new))
    return before - now


def unsaved_changes(ledger: Ledger) -> tuple[int, int]:
    """Return how many facts the current entry has added, and how many it has removed."""
    added = removed = 0
    for key, node in ledger.unsaved.items():
        old = ledger.before(key) or EMPTY
        new = node or EMPTY
        if old.facts or "\t" in "".join(new.facts):
            had, has = set(map(without_graph, old.facts)), set(map(without_graph, new.facts))
            added = added + len(has - had)
            removed = removed + len(had - has)
        else:
            added += len(new.facts)
    return added, removed


def unsaved_entailments(ledger: Ledger) -> int:
    """Return how many entailed facts the current entry has added."""
    return sum(
        len(set(lines).difference(entailed(ledger.before(key) or EMPTY)))
        for key, node in ledger.unsaved.items()
        if node and node.notes and (lines := entailed(node))
    )


@dataclass
class Difference:
    """The triples by which two states of the ledger differ, and whom that concerns."""

    added: list[Block] = field(default_factory=list)
    removed: list[Block] = field(default_factory=list)
    """The triples to remove, before any are added.

    The graph takes "1" and "01" for one value, so a triple may be both removed and added.
    """
    listeners: set[str] = field(default_factory=set)
    """The listeners whose facts differ."""
    joined: set[str] = field(default_factory=set)
    """Things that have come to be, or ceased to be, the same as another."""
    reshared: set[str] = field(default_factory=set)
    """The listeners in both states whose level of sharing differs."""
    alters_catalogue: bool = False
    """Whether the catalogue differs in more than new music that has only a name and a credit."""
    alters_descriptions: bool = False
    """Whether it differs in more than tags, playlists, and what listens say of their music."""
    redescribed: set[str] | None = field(default_factory=set)
    """The things whose shared descriptions may differ, or None if they are many or could be any."""


def _relocated(
    old: Ledger,
    new: Ledger,
    placement: tuple[Placement, Placement],
    keys: set[str],
    reshared: set[str],
) -> set[str]:
    """Return the keys of unchanged nodes whose facts may now lie in other graphs."""
    were, are = placement
    moving = {key for listener in reshared for key in new.owned_by(listener)}
    notes = [f"{word} {listener}" for listener in reshared for word in (HELD, SAID_BY)]
    moving.update(new.containing("notes", notes))
    lists = (key for key in keys | moving if key.startswith(PLAYLISTS) and old.fetch(key))
    targets = {
        key
        for key in lists
        if were.private_owner_of(key) != are.private_owner_of(key) or key in moving
    }
    if len(others := were.members ^ are.members) <= FEW_NEWCOMERS:
        targets |= others
    links = (f"<{each}>" for each in targets | reshared)
    return moving.union(new.containing_in_any_layer("facts", links))


def _parts(key: str, ledgers: Iterable[Ledger]) -> set[str]:
    """Return the ledger's keys for the shared part of a node and for each private layer's."""
    return {key, *(layer_key(key, member) for each in ledgers for member in each.layers_of(key))}


def difference(old: Ledger, new: Ledger, keys: set[str]) -> Difference:
    """Return the difference between two states, given the keys that may differ."""
    were, are = Placement(old), Placement(new)
    listeners = (were.members | are.members).intersection(keys) | (were.members ^ are.members)
    found = Difference(
        reshared={
            each
            for each in listeners
            if were.sharing(each) != are.sharing(each) and old.fetch(each) and new.fetch(each)
        }
    )
    found.alters_catalogue = found.alters_descriptions = bool(found.reshared)
    if were.members or are.members:
        keys = keys | _relocated(old, new, (were, are), keys, found.reshared)
    for key in {split_key(each)[0] for each in keys}:
        parts = _parts(key, (old, new)) if were.members or are.members else {key}
        before = {part: node for part in parts if (node := old.fetch(part))}
        after = {part: node for part in parts if (node := new.fetch(part))}
        if not before:
            found.added += blocks(after.items(), are)
        else:
            # The parts are compared together, since two members' graphs share one mirror.
            had, has = _all_triples(before, were), _all_triples(after, are)
            if had == has:
                continue
            found.removed += had - has
            found.added += has - had if had <= has else has
        if key.startswith(ENTRIES):
            continue
        for part in parts & keys:
            was, now = (with_entailed(nodes.get(part, EMPTY)) for nodes in (before, after))
            _note_change(found, part, was, now, old)
    return found


def _all_triples(parts: Mapping[str, Node], placement: Placement) -> set[Block]:
    return {triple for key, node in parts.items() for triple in _triples(key, node, placement)}


def _note_change(
    found: Difference, ledger_key: str, before: Node, after: Node, old: Ledger
) -> None:
    """Record whom a node's change concerns, and whether it changes the catalogue."""
    key, layer = split_key(ledger_key)
    if not (before.facts or after.facts):
        return
    found.listeners.update([layer] if layer else filter(None, (before.owner, after.owner)))
    if key.startswith(_OF_PLAYS):
        return
    if found.redescribed is not None and not only_names_new_music(key, layer, before, after, old):
        found.alters_catalogue = True
        things = redescribed_by(key, before, after)
        found.alters_descriptions |= things != set()
        if not layer:
            found.redescribed = few_together(found.redescribed, things)
    if others := set(before.links(OWL.sameAs)).symmetric_difference(after.links(OWL.sameAs)):
        found.joined.update(others, [key])
