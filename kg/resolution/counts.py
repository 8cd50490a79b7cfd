"""Play counts that a file gives as totals. A source's newer total replaces its older one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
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


def _added(earlier: Plays | None, more: Plays) -> Plays:
    if earlier is None:
        return more
    last = max(filter(None, (more.last, earlier.last)), default=None)
    return more._replace(plays=more.plays + earlier.plays, last=last)


def add_counts(context: Context, things: Things, plays: Sequence[Plays]) -> None:
    sums: dict[tuple[str, str, str, int], Plays] = {}
    credits: dict[tuple[str, str, str], set[str]] = {}
    track_sums: dict[tuple[tuple[str, str, str], str, int], Plays] = {}
    for each in plays:
        listener = context.listener(each.listener)
        key = listener, things.artist(each.artist, listener), each.source, each.file
        if others := things.other_credits(each.artist, listener):
            credits.setdefault(key[:3], set()).update(others)
        if each.track:
            of_track = key[:3], things.describe(each.track, listener), each.file
            track_sums[of_track] = _added(track_sums.get(of_track), each)
        sums[key] = _added(sums.get(key), each)
    totals = {key[:3]: sums[key] for key in sorted(sums, key=lambda key: sums[key].plays)}
    tracks: defaultdict[tuple[str, str, str], dict[str, Plays]] = defaultdict(dict)
    for (where, track, _), total in sorted(track_sums.items(), key=lambda pair: pair[1].plays):
        tracks[where][track] = total
    report = context.report
    report.left_out["play counts that another file has as high or higher"] += len(sums) - len(
        totals
    )
    report.kept["play counts"] += len(totals)
    for where, total in totals.items():
        _set_count(context, *where, total, credits.get(where, ()), tracks.get(where, {}))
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
    tracks: Mapping[str, Plays],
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
    for stale in (each for counter in before for each in counter.links(LN.trackTotal)):
        ledger.put(stale, None)
    for track, own in tracks.items():
        if own.plays > 1 or own.last:
            part = f"{key}/{digest(local(track, HERE))}"
            ledger.put(part, Node(listener, tuple(sorted(_track_total(track, own)))))
            facts.append(link(LN.trackTotal, part))
    if old:
        replaced = CO.count, CO.object, LN.lastPlayed, LN.includes, LN.trackTotal
        ledger.put(key, old.setting(replaced, facts))
    else:
        ledger.put(key, Node(listener, tuple(sorted(facts))))
    if before and (was := sum(each.number(CO.count) or 0 for each in before)) != total.plays:
        whose, whom = context.label(listener), context.label(artist)
        context.report.replace(f"{whose}'s count of {whom}: {was:,.0f} is now {total.plays:,}")
        context.report.note("Counts from one source replace each other. --source names another.")


def _track_total(track: str, total: Plays) -> list[str]:
    facts = [link(LN.totalOf, track), fact(LN.timesPlayed, total.plays)]
    return [*facts, fact(LN.lastHeard, total.last)] if total.last else facts


def _note_sources(context: Context, sources: set[str]) -> None:
    node, new = context.ledger[context.member], {digest(source) for source in sources}
    if (known := set(node.noted(_COUNTS))) and not new <= known:
        context.report.note("These play counts add to those that came from another source.")
    context.ledger.put(context.member, node.plus(notes=[f"{_COUNTS} {each}" for each in new]))
