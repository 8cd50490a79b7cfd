"""The store, a property at a time."""

from collections import defaultdict
from functools import cache, cached_property

from kg.store.database import Row
from kg.store.lookups import grouped
from kg.store.snapshot import Snapshot
from ontology.namespaces import IRI, RDF, RDFS
from queries.binder import bind


class Columns:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.uses = cache(self._uses)
        self.instances = cache(self._instances)

    def _uses(self, property: IRI) -> list[Row]:
        """(subject, value, datatype) for each triple with this property."""
        return list(self.snapshot.select_all(bind("checks/values", property=[property])))

    @cached_property
    def _typed(self) -> defaultdict[IRI, list[IRI]]:
        return grouped((kind, thing) for thing, kind, _ in self.uses(RDF.type))

    def _instances(self, kind: IRI) -> set[IRI]:
        """The things of a class or of any class below it."""
        kinds = {kind}
        while below := {sub for sub, of, _ in self.uses(RDFS.subClassOf) if of in kinds} - kinds:
            kinds |= below
        return {thing for each in kinds for thing in self._typed[each]}
