"""Taggings: one for each listener, thing and tag."""

from collections.abc import Sequence

from kg.formats.records import Artist, Tagging
from kg.identity import HERE, digest, local
from kg.resolution.context import Context
from kg.resolution.nodes import Node, predicate
from kg.resolution.things import Things
from ontology.namespaces import TAGS

_TAG, _BY, _OF = map(predicate, (TAGS.associatedTag, TAGS.taggedBy, TAGS.taggedResource))


def _key(listener: str, target: str, tag: str) -> str:
    return f"{HERE}tagging/{digest(local(listener, HERE), local(target, HERE), local(tag, HERE))}"


def add_tagging(context: Context, listener: str, target: str, tag: str) -> None:
    key = _key(listener, target, tag)
    if key not in context.ledger:
        facts = f"{_TAG}<{tag}>", f"{_BY}<{listener}>", f"{_OF}<{target}>"
        context.ledger.put(key, Node(listener, facts))


def add_taggings(context: Context, things: Things, taggings: Sequence[Tagging]) -> None:
    seen: set[tuple[str, str, str]] = set()
    left_out = context.report.left_out
    for who, thing, text in taggings:
        tag = things.tag(text)
        if tag is None:
            left_out["taggings whose tag has no letter or digit"] += 1
            continue
        listener = context.listener(who)
        target = things.describe(thing, listener)
        if (listener, target, tag) in seen:
            left_out["taggings that repeat another once tags are cleaned up"] += 1
            continue
        seen.add((listener, target, tag))
        if isinstance(thing, Artist) and (credits := things.other_credits(thing.ref, listener)):
            earlier = (context.ledger[_key(listener, credit, tag)] for credit in credits)
            if any(target in each.links(TAGS.taggedResource) for each in earlier):
                continue
        add_tagging(context, listener, target, tag)
    context.report.kept["taggings"] += len(seen)
