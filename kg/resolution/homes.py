"""Which facts lie in a member's graphs, and how much each member shares."""

from functools import cache

from kg.identity import HERE
from kg.inference.rules import A
from kg.resolution.context import HELD
from kg.resolution.entailed import SAID_BY, term_of
from kg.resolution.ledger import Ledger
from kg.resolution.nodes import EMPTY, Node, predicate
from kg.sharing import Sharing
from kg.terms import CATALOGUE_PROPERTIES, MUSIC_CLASSES
from ontology.namespaces import FOAF, LN, PROV, REV, TAGS

PLAYLISTS = f"{HERE}playlist/"
IN_OWN_WORDS = PLAYLISTS, f"{HERE}tag/"
"""Unlike the names of music, these stay a member's own for as long as nobody else has them."""

PERSONAL_LINKS = (
    *map(
        predicate, (FOAF.knows, TAGS.taggedResource, LN.tagOf, LN.dismissed, PROV.wasAssociatedWith)
    ),
    f"^{predicate(REV.hasReview)}",
)
"""What may lead from someone's node to another listener, or to another's playlist."""

_CATALOGUE = {*CATALOGUE_PROPERTIES, *(A + each for each in MUSIC_CLASSES)}


def sharing_in(member: Node) -> Sharing:
    """The least that is said, so that a slip shares nothing."""
    said = member.texts(LN.sharing)
    return next((level for level in Sharing if level in said), Sharing.PRIVATE)


def is_catalogue(line: str) -> bool:
    return term_of(line) in _CATALOGUE


class Homes:
    """In one saved state of the ledger."""

    def __init__(self, ledger: Ledger | None) -> None:
        self.members = ledger.members() if ledger else set()
        self._node = cache(lambda key: (ledger and ledger.fetch(key)) or EMPTY)

    def sharing(self, member: str | None) -> Sharing | None:
        return sharing_in(self._node(member)) if member in self.members else None

    def of_node(self, key: str, node: Node) -> str | None:
        holders = node.noted(HELD) if key.startswith(IN_OWN_WORDS) else []
        return next((each for each in (node.owner, *holders) if each in self.members), None)

    def keeper_of(self, iri: str) -> str | None:
        """The member who keeps others from seeing this listener or playlist."""
        member = self.of_node(iri, self._node(iri)) if iri.startswith(PLAYLISTS) else iri
        return member if self.sharing(member) not in (None, Sharing.PUBLIC) else None

    def of_fact(self, node: Node, home: str | None, said: str) -> str | None:
        """Given the node's own home. No link that all may read leads to what they may not."""
        if said.startswith(PERSONAL_LINKS) and self.sharing(home) in (None, Sharing.PUBLIC):
            return self.keeper_of(said.partition(" ")[2][1:-1]) or home
        if home is None and (speakers := node.noted(SAID_BY)) and not is_catalogue(said):
            return speakers[0] if speakers[0] in self.members else None
        return home
