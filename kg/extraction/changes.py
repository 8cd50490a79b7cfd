"""Finds the things that a write has changed, so that their lists and caches can be updated."""

import re
from collections import defaultdict
from functools import cached_property

import pyoxigraph as ox

from linernotes.kg.identity import absolute
from linernotes.kg.resolution.quads import Block, Difference
from linernotes.kg.store.disk.draft import Draft
from linernotes.kg.store.disk.loading import quads_of
from linernotes.kg.store.reading.lookups import absent
from linernotes.ontology.namespaces import IRI

_IRI = re.compile(r"<([^<>\s]+)>")
_FEW = 20_000


class Changes:
    def __init__(self, draft: Draft, difference: Difference) -> None:
        """Take a difference that has already been applied to the draft."""
        self.draft, self._difference = draft, difference
        self.alters_catalogue = difference.alters_catalogue
        self.listeners, self.joined, self.reshared = (
            {absolute(iri, draft.base) for iri in iris}
            for iris in (difference.listeners, difference.joined, difference.reshared)
        )
        keys = difference.redescribed
        self.redescribed = None if keys is None else {absolute(key, draft.base) for key in keys}
        """The things whose shared descriptions may have changed, or None for all."""
        self.is_small = sum(each.size for each in difference.added + difference.removed) <= _FEW

    def _mentioned(self, blocks: list[Block]) -> set[IRI]:
        found = {iri for block in blocks for iri in _IRI.findall(block.text)}
        return {absolute(iri, self.draft.base) for iri in found}

    @cached_property
    def mentioned(self) -> set[IRI]:
        """The subjects and the values of the triples that came or went."""
        return self._mentioned(self._difference.added + self._difference.removed)

    @cached_property
    def gone(self) -> set[IRI]:
        """The things that the write has removed from the graph altogether."""
        return absent(self.draft, self._mentioned(self._difference.removed))

    @cached_property
    def withdrawn(self) -> set[IRI]:
        """The things that are gone, or are now only in private members' graphs."""
        return absent(self.draft.for_engines(), self._mentioned(self._difference.removed))

    def _subjects(self, blocks: list[Block]) -> defaultdict[str, set[IRI]]:
        subjects = defaultdict(set)
        for quad in quads_of(blocks, self.draft.base):
            if isinstance(quad.subject, ox.NamedNode):
                subjects[quad.predicate.value].add(IRI(quad.subject.value))
        return subjects

    @cached_property
    def gaining(self) -> defaultdict[str, set[IRI]]:
        """The subjects of the added triples, for each property."""
        return self._subjects(self._difference.added)

    @cached_property
    def losing(self) -> defaultdict[str, set[IRI]]:
        return self._subjects(self._difference.removed)
