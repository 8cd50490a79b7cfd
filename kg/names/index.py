"""Every name in one state of the store: a large part that stays, and the changes since."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from kg.identity import portable
from kg.names.audience import audiences
from kg.names.labels import all_names
from kg.names.roles import CLASS_ROLES, Role, roles_of
from kg.names.shelves import EMPTY, OTHER, WELL_KNOWN, Card, Shelf, shelved
from kg.names.spelling import spelling_of
from kg.store.facts import Facts
from kg.store.lookups import instances_of
from ontology.namespaces import LN

LARGE_AUDIENCE = 20
MOST_RECENT = 1000
"""Past this many changed things, they join the large part."""

Rows = Callable[[Shelf], list[int]]
"""Picks rows, in the order of the shelf."""


def _all_roles(facts: Facts, things: Collection[str]) -> Mapping[str, list[Role]]:
    """By the stated classes. Asking about each thing's uses is slow, so only where it has none."""
    stated: defaultdict[str, list[Role]] = defaultdict(list)
    for role in Role:
        classes = [each for each, own in CLASS_ROLES.items() if own is role]
        others = instances_of(facts, LN.Contributor) if role is Role.LISTENER else set()
        for thing in instances_of(facts, *classes) - others:
            stated[thing].append(role)
    stated.update(roles_of(facts, [thing for thing in things if thing not in stated]))
    return stated


def _cards(facts: Facts, things: Collection[str] | None) -> Iterator[Card]:
    names, counted = all_names(facts, things), audiences(facts.seen_by(None), things)
    roles = _all_roles(facts, names) if things is None else roles_of(facts, names)
    for thing in sorted(names):
        own, audience = roles[thing], counted[thing]
        shelves = [role.value for role in own[:1]]
        if len(own) != 1:
            shelves.append(OTHER)
        if audience >= LARGE_AUDIENCE and Role.ARTIST in own:
            shelves.append(WELL_KNOWN)
        for words, key in dict.fromkeys(map(spelling_of, names[thing])):
            for shelf in shelves if key else ():
                yield Card(shelf, portable(thing, facts.base), f" {words} ", key, audience)


@dataclass(frozen=True)
class NameIndex:
    shelves: Mapping[str, Shelf]
    shelved: int
    """The last entry of the log that the shelves follow from."""
    applied: int
    """The same for the index as a whole."""
    recent: Mapping[str, list[Card]] = field(default_factory=dict)
    """The things that have changed between the two. Their cards on the shelves no longer count."""

    @classmethod
    def of(cls, facts: Facts) -> "NameIndex":
        return cls(shelved(_cards(facts, None)), facts.state.applied, facts.state.applied)

    def updated(self, facts: Facts, things: Collection[str]) -> "NameIndex":
        """For a later state, in which only these things have other names, roles or audiences."""
        fresh: dict[str, list[Card]] = {portable(thing, facts.base): [] for thing in things}
        for card in _cards(facts, things):
            fresh[card.thing].append(card)
        recent, applied = {**self.recent, **fresh}, facts.state.applied
        if len(recent) <= MOST_RECENT:
            return NameIndex(self.shelves, self.shelved, applied, recent)
        old = (card for name, shelf in self.shelves.items() for card in shelf.cards(name))
        cards = [card for card in old if card.thing not in recent]
        cards += [card for own in recent.values() for card in own]
        return NameIndex(shelved(cards), applied, applied)

    @cached_property
    def _recent_shelves(self) -> dict[str, Shelf]:
        return shelved(card for own in self.recent.values() for card in own)

    def things(self, name: str, rows: Rows) -> list[str]:
        """The portable IRIs in some rows of one shelf, the largest audience first."""
        old, new, recent = (
            self.shelves.get(name, EMPTY),
            self._recent_shelves.get(name, EMPTY),
            self.recent,
        )
        kept = rows(old)
        things = old.things if kept else []
        if recent:
            kept = [row for row in kept if things[row] not in recent]
        found = [things[row] for row in kept]
        for row in reversed(rows(new)):
            place = bisect_right(kept, -new.audiences[row], key=lambda each: -old.audiences[each])
            found.insert(place, new.things[row])
        return list(dict.fromkeys(found))

    def load(self) -> None:
        """Read now what would otherwise be read when it is first needed."""
        for shelf in self.shelves.values():
            _ = shelf.things, shelf.words, shelf.keys, shelf.audiences
            shelf.spelt("", 1)
