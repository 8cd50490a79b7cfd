"""A resource's description as linked data."""

from dataclasses import dataclass

import pyoxigraph as ox

from kg.graphs import role_of
from kg.names import labels_of, stated_labels
from kg.store.lookups import instances_of, remembered
from kg.store.snapshot import Snapshot
from kg.titles import positions_of, titles_of
from ontology.namespaces import IRI, LN, OLO, RDF, RDFS, SD
from queries.binder import bind

PAGE_SIZE = 200


@dataclass(frozen=True)
class Description:
    triples: list[ox.Triple]
    """One page of what is said of the resource, then of what links to it."""
    labels: dict[str, str]
    """Of the resources in those triples."""
    total: int

    @property
    def pages(self) -> int:
        return -(-self.total // PAGE_SIZE)

    def with_labels(self) -> list[ox.Triple]:
        label = ox.NamedNode(RDFS.label)
        stated = {triple.subject for triple in self.triples if triple.predicate == label}
        return self.triples + [
            ox.Triple(node, label, ox.Literal(text))
            for iri, text in sorted(self.labels.items())
            if (node := ox.NamedNode(iri)) not in stated
        ]


_GRAPH_LABELS = {
    "facts": "Facts: what follows from all that was imported or told",
    "ontology": "The ontology",
    "results": "Results: recommendations and their reasons",
    "log": "The log: who said what, when, and from which files",
}


@remembered
def own_graphs(snapshot: Snapshot) -> dict[IRI, str]:
    """The four shared graphs, even if empty, then those that members have; each with a label."""
    graphs, present = snapshot.graphs, set(snapshot.graph_names())
    shared = graphs.facts, graphs.results, graphs.ontology, graphs.log_of(None)
    labels = {graph: _GRAPH_LABELS[str(role_of(graph))] for graph in shared}
    for member, name in sorted(labels_of(snapshot, instances_of(snapshot, LN.Member)).items()):
        own = {
            graphs.facts_of(member): f"Facts of {name}",
            graphs.results_of(member): f"Results for {name}",
            graphs.log_of(member): f"The log of {name}",
        }
        labels |= {graph: label for graph, label in own.items() if graph in present}
    return labels


def _graph_triples(snapshot: Snapshot, iri: IRI) -> list[ox.Triple]:
    """What is said of one of the store's own graphs."""
    label = role_of(iri) and own_graphs(snapshot).get(iri)
    if not label:
        return []
    said = (RDF.type, ox.NamedNode(SD.NamedGraph)), (RDFS.label, ox.Literal(label))
    return [ox.Triple(ox.NamedNode(iri), ox.NamedNode(name), value) for name, value in said]


def _constructed(snapshot: Snapshot, query: str, iri: IRI) -> list[ox.Triple]:
    answer = snapshot.answer(bind(query, thing=[iri]))
    assert isinstance(answer, ox.QueryTriples)
    found, first = set(answer), {RDF.type: 0, RDFS.label: 1}
    slots = [
        each.object.value
        for each in found
        if each.predicate.value == OLO.slot and isinstance(each.object, ox.NamedNode)
    ]
    positions = positions_of(snapshot, slots)

    def order(triple: ox.Triple) -> tuple[int, str, str, float, str]:
        subject, property, value = map(str, (triple.subject, triple.predicate, triple.object))
        kind = first.get(IRI(triple.predicate.value), 2)
        return kind, subject, property, positions.get(value[1:-1], 0), value

    return sorted(found, key=order)


def describe(snapshot: Snapshot, iri: IRI, page: int = 1) -> Description:
    own = _graph_triples(snapshot, iri)
    found = own + _constructed(snapshot, "linked/outgoing", iri)
    found = list(dict.fromkeys(found + _constructed(snapshot, "linked/incoming", iri)))
    shown = found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    linked = {
        node.value
        for triple in shown
        for node in (triple.subject, triple.object)
        if isinstance(node, ox.NamedNode)
    }
    labels = stated_labels(snapshot, linked)
    if rest := [IRI(each) for each in linked - labels.keys()]:
        rows = snapshot.select_all(bind("lookup/names", thing=rest, property=[RDFS.label]))
        labels |= {thing: name for thing, name, _ in rows}
    labels |= titles_of(snapshot, linked - labels.keys())
    return Description(shown, labels, len(found))
