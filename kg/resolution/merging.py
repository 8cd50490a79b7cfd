"""Artists who have turned out to be one become one node. The IRI that gives way still resolves."""

import re

from kg.resolution.context import HELD, Context
from kg.resolution.identity import MERGING
from kg.resolution.ledger import Ledger
from kg.resolution.nodes import Node, link, predicate
from ontology.namespaces import OWL, RDFS

_KEPT = predicate(RDFS.label), predicate(OWL.sameAs)


def awaits_merging(ledger: Ledger) -> bool:
    return bool(ledger.keys(MERGING))


def merge_artists(context: Context) -> None:
    ledger = context.ledger
    absorbed = [key.removeprefix(MERGING) for key in ledger.keys(MERGING)]
    moves = {f"<{iri}>": f"<{context.follow(iri)}>" for iri in absorbed}
    if not moves:
        return
    mention = re.compile(" (" + "|".join(map(re.escape, moves)) + ")(?=\t|$)", re.MULTILINE)
    for key, node in ledger.nodes():
        if mention.search("\n".join(node.facts)):
            moved = (mention.sub(lambda found: f" {moves[found[1]]}", line) for line in node.facts)
            ledger.put(key, node._replace(facts=()).plus(moved))
    for iri in absorbed:
        old, survivor = ledger[iri], context.follow(iri)
        details = [line for line in old.facts if not line.startswith(_KEPT)]
        kept = ledger[survivor].plus(details)
        ledger.put(survivor, kept if kept.noted(HELD) == old.noted(HELD) else kept.unnoted(HELD))
        stub = [line for line in old.facts if line.startswith(_KEPT)]
        ledger.put(iri, Node(notes=old.notes).plus([*stub, link(OWL.sameAs, survivor)]))
        ledger.put(MERGING + iri, None)
