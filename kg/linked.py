"""A resource's description as linked data."""

from dataclasses import dataclass

import pyoxigraph as ox

from kg.names import stated_labels
from kg.store.interface import Graphs, Snapshot
from ontology.namespaces import IRI, RDF, RDFS, SD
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


def graph_triples(base: str) -> list[ox.Triple]:
    graphs = Graphs(base)
    names = {
        graphs.facts: "Facts: everything that was imported or told",
        graphs.ontology: "The ontology",
        graphs.results: "Results: recommendations and their reasons",
    }
    return [
        ox.Triple(ox.NamedNode(graph), ox.NamedNode(property), value)
        for graph, name in names.items()
        for property, value in (
            (RDF.type, ox.NamedNode(SD.NamedGraph)),
            (RDFS.label, ox.Literal(name)),
        )
    ]


def _constructed(snapshot: Snapshot, query: str, iri: IRI) -> list[ox.Triple]:
    answer = snapshot.answer(bind(query, thing=[iri]))
    assert isinstance(answer, ox.QueryTriples)
    first = {RDF.type: 0, RDFS.label: 1}
    return sorted(
        set(answer), key=lambda each: (first.get(IRI(each.predicate.value), 2), str(each))
    )


def describe(snapshot: Snapshot, iri: IRI, page: int = 1) -> Description:
    own = [triple for triple in graph_triples(snapshot.base) if triple.subject == ox.NamedNode(iri)]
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
    return Description(shown, labels, len(found))
