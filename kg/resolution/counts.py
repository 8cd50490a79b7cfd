"""Play counts that a file gives as totals. A source's newer total replaces its older one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

from kg.formats.records import Plays
from kg.identity import HERE, digest, local
from kg.resolution.context import Context
from kg.resolution.nodes import Node, fact, link
from kg.resolution.things import Things
from ontology.namespaces import CO, LN

_COUNTS = "counts"
"""Noted on a member, with each source that they have totals from."""


_count = lru_cache(maxsize=10_000)(partial(fact, CO.count))


def _counter(listener: str, credit: str, source: str) -> str:
    return f"{HERE}plays/{digest(local(listener, HERE), credit, source)}"


def add_counts(context: Context, things: Things, plays: Sequence[Plays]) -> None:
    sums: dict[tuple[str, str, str, int], Plays] = {}
    credits: dict[tuple[str, str, str], set[str]] = {}
    tracks: defaultdict[tuple[str, str, str], set[str]] = defaultdict(set)
    for each in plays:
        listener = context.listener(each.listener)
        key = listener, things.artist(each.artist, listener), each.source, each.file
        if others := things.other_credits(each.artist, listener):
            credits.setdefault(key[:3], set()).update(others)
        if each.track:
            tracks[key[:3]].add(things.describe(each.track, listener))
        if earlier := sums.get(key):
            last = max(filter(None, (each.last, earlier.last)), default=None)
            each = each._replace(plays=each.plays + earlier.plays, last=last)
        sums[key] = each
    totals = {key[:3]: sums[key] for key in sorted(sums, key=lambda key: sums[key].plays)}
    report = context.report
    report.left_out["play counts that another file has as high or higher"] += len(sums) - len(
        totals
    )
    report.kept["play counts"] += len(totals)
    for where, total in totals.items():
        _set_count(context, *where, total, credits.get(where, ()), tracks.get(where, ()))
        report.played[where[0]][where[1]] += total.plays
    if context.member and totals:
        _note_sources(context, {source for _, _, source in totals})


def _set_count(
    context: Context,
    listener: str,
    artist: str,
    source: str,
    total: Plays,
    credits: Iterable[str],
    tracks: Iterable[str],
) -> None:
    ledger, key = context.ledger, _counter(listener, local(artist, HERE), source)
    facts = [_count(total.plays), link(CO.object, artist), link(LN.listener, listener)]
    facts += [link(LN.includes, track) for track in tracks]
    if total.last:
        facts.append(fact(LN.lastPlayed, total.last))
    old = ledger.get(key)
    before = [old] if old else []
    for other in (_counter(listener, credit, source) for credit in credits):
        if [context.follow(each) for each in ledger[other].links(CO.object)] == [artist]:
            before.append(ledger[other])
            ledger.put(other, None)
    if old:
        ledger.put(key, old.setting([CO.count, CO.object, LN.lastPlayed, LN.includes], facts))
    else:
        ledger.put(key, Node(listener, tuple(sorted(facts))))
    if before and (was := sum(each.number(CO.count) or 0 for each in before)) != total.plays:
        whose, whom = context.label(listener), context.label(artist)
        context.report.replace(f"{whose}'s count of {whom}: {was:,.0f} is now {total.plays:,}")
        context.report.note("Counts from one source replace each other. --source names another.")


def _note_sources(context: Context, sources: set[str]) -> None:
    node, new = context.ledger[context.member], {digest(source) for source in sources}
    if (known := set(node.noted(_COUNTS))) and not new <= known:
        context.report.note("These play counts add to those that came from another source.")
    context.ledger.put(context.member, node.plus(notes=[f"{_COUNTS} {each}" for each in new]))
