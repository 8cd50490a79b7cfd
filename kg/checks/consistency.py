"""Asks HermiT whether the store contradicts the ontology.

No reasoner could take a million triples, and it need not. The axioms here are about classes,
domains and ranges, so things with the same classes and the same properties in and out stand or
fall together. Each such signature becomes one class, and HermiT says which cannot have members.
"""

import io
import shutil
from collections import defaultdict
from collections.abc import Iterator

import pyoxigraph as ox

from kg.checks.columns import Columns
from kg.checks.shapes import Finding
from kg.errors import UserError
from kg.store.lookups import grouped
from ontology import ONTOLOGY_FILE
from ontology.namespaces import IRI, OWL, RDF, RDFS, shorten

_SIGNATURE = "urn:linernotes:signature:"
Trait = tuple[str, IRI]


def java_is_present() -> bool:
    return shutil.which("java") is not None


def _signatures(columns: Columns, axioms: list[ox.Quad]) -> dict[frozenset[Trait], list[IRI]]:
    declared = grouped(
        (str(quad.object)[1:-1], IRI(str(quad.subject)[1:-1]))
        for quad in axioms
        if quad.predicate.value == RDF.type
    )
    traits: defaultdict[IRI, set[Trait]] = defaultdict(set)
    classes = set(declared[OWL.Class])
    for thing, kind, _ in columns.uses(RDF.type):
        if kind in classes:
            traits[thing].add(("a", kind))
    for property in declared[OWL.ObjectProperty] + declared[OWL.DatatypeProperty]:
        outgoing = "has" if property in declared[OWL.ObjectProperty] else "states", property
        incoming = "is the value of", property
        for subject, value, datatype in columns.uses(property):
            traits[subject].add(outgoing)
            if not datatype and outgoing[0] == "has":
                traits[value].add(incoming)
    return grouped((frozenset(own), thing) for thing, own in traits.items())


def _as_class(number: int, signature: frozenset[Trait]) -> str:
    owl, rdfs = OWL.IRI, RDFS.IRI

    def some(property: str, filler: str) -> str:
        on = f"<{owl}onProperty> {property}"
        return f"[ a <{owl}Restriction> ; {on} ; <{owl}someValuesFrom> <{filler}> ]"

    def parent(relation: str, term: IRI) -> str:
        return {
            "a": f"<{term}>",
            "has": some(f"<{term}>", f"{owl}Thing"),
            "states": some(f"<{term}>", f"{rdfs}Literal"),
            "is the value of": some(f"[ <{owl}inverseOf> <{term}> ]", f"{owl}Thing"),
        }[relation]

    parents = ", ".join(parent(*trait) for trait in signature)
    return f"<{_SIGNATURE}{number}> a <{OWL.Class}> ; <{RDFS.subClassOf}> {parents} .\n"


def contradictions(columns: Columns) -> Iterator[Finding]:
    import owlready2

    axioms = list(ox.parse(path=ONTOLOGY_FILE))
    signatures = list(_signatures(columns, axioms).items())
    classes = "".join(_as_class(number, traits) for number, (traits, _) in enumerate(signatures))
    triples = [quad.triple for quad in [*axioms, *ox.parse(classes, ox.RdfFormat.TURTLE)]]
    text = ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES)
    world = owlready2.World()
    world.get_ontology("urn:linernotes:check").load(
        fileobj=io.BytesIO(text or b""), format="ntriples"
    )
    try:
        owlready2.sync_reasoner_hermit(world, debug=0)
    except owlready2.OwlReadyJavaError as error:
        detail = " ".join(str(error).split())[:200]
        raise UserError(
            f"HermiT could not run ({detail}). Check `java`, or pass --no-reasoner."
        ) from None
    for empty in sorted(kind.iri for kind in world.inconsistent_classes()):
        if empty.startswith(_SIGNATURE):
            traits, things = signatures[int(empty.removeprefix(_SIGNATURE))]
            described = ", ".join(
                f"{relation} {shorten(term)}" for relation, term in sorted(traits)
            )
            yield Finding(f"cannot be all of: {described}", sorted(things))
