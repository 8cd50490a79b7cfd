"""Play counts that a file gives as totals. A source's newer total replaces its older one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

from kg.formats.credits import credited
from kg.formats.records import Plays, Ref
from kg.formats.report import MATCHED_LISTENERS
from kg.identity import HERE, digest, local, mint, name_key
from kg.resolution.context import IN_BACKGROUND, Context
from kg.resolution.listens import dated
from kg.resolution.nodes import Node, fact, link, predicate
from kg.resolution.things import Things
from ontology.namespaces import CO, LN

Key = TypeVar("Key")
COUNTER_TERMS = CO.count, CO.object, LN.listener, LN.includes

_COUNTS = "counts"
"""Noted on a member, with each source that they have totals from."""

_REPLACED = "Counts from one source replace each other. --source names another."
_LOWER = "play counts that another file has as high or higher"
_OBJECT, _LISTENER = predicate(CO.object), predicate(LN.listener)
_NO_TRACKS: Mapping[str, Plays] = {}
_count = lru_cache(maxsize=10_000)(partial(fact, CO.count))


class _Total(NamedTuple):
    """Of one listener, artist and source."""

    artist: str
    plays: Plays
    names: list[Ref]
    """How the rows referred to the artist."""
    tracks: Mapping[str, Plays]


def _counter(listener: str, credit: str, source: str) -> str:
    return f"{HERE}plays/{digest(local(listener, HERE), credit, source)}"


def _added(earlier: Plays | None, more: Plays) -> Plays:
    if earlier is None:
        return more
    last = max(filter(None, (more.last, earlier.last)), default=None)
    return more._replace(plays=more.plays + earlier.plays, last=last)


def _speaker(context: Context, listener: str) -> str:
    """Whose word an MBID is. Background data is taken for a catalogue."""
    return "" if context.background else listener


def mention_counted(context: Context, things: Things, plays: Sequence[Plays]) -> None:
    speakers = {
        ref: _speaker(context, context.listener(ref))
        for ref in dict.fromkeys(each.listener for each in plays)
    }
    artists = Counter(
        (each.artist, speakers[each.listener] if each.artist.mbid else "") for each in plays
    )
    for (artist, speaker), times in artists.items():
        if not things.is_placed(artist, speaker):
            things.mention_artist(artist, speaker, times)
    for each in plays:
        if each.track:
            things.mention(each.track, speakers[each.listener])


def add_counts(
    context: Context, things: Things, plays: Sequence[Plays], *, is_batch: bool = False
) -> None:
    """A batch holds all of its listeners' counts, so the entry reads none of them again."""
    report, listeners = context.report, defaultdict[str, list[Plays]](list)
    for each in plays:
        is_ahead = each.last and not dated(context, each.last)
        listeners[context.listener(each.listener)].append(
            each._replace(last=None) if is_ahead else each
        )
    aside: list[tuple[str, Node]] = []
    for listener, own in listeners.items():
        is_new = is_batch and context.ledger.before(listener) is None
        for total in _totals(context, things, listener, own):
            if is_new:
                aside += _nodes(context, listener, total)
            else:
                _set_count(context, things, listener, total)
            if listener in report.played or len(report.played) <= MATCHED_LISTENERS:
                report.played[listener][total.artist] += total.plays.plays
    report.added += sum(len(node.facts) for _, node in aside)
    if aside and not report.dry_run:
        context.ledger.set_aside(aside)
    if context.member and plays:
        _note_sources(context, {each.source for each in plays})


def _largest(sums: Mapping[tuple[Key, int], Plays]) -> dict[Key, Plays]:
    """Of each file's sum. Files may be snapshots."""
    largest: dict[Key, Plays] = {}
    for (key, _), total in sums.items():
        if key not in largest or total.plays >= largest[key].plays:
            largest[key] = total
    return largest


def _totals(context: Context, things: Things, listener: str, plays: list[Plays]) -> list[_Total]:
    speaker = _speaker(context, listener)
    sums: dict[tuple[tuple[str, str], int], Plays] = {}
    track_sums: dict[tuple[tuple[tuple[str, str], str], int], Plays] = {}
    names: defaultdict[tuple[str, str], list[Ref]] = defaultdict(list)
    for each in plays:
        counter = things.artist(each.artist, speaker), each.source
        names[counter].append(each.artist)
        if each.track:
            of_track = (counter, things.describe(each.track, speaker)), each.file
            track_sums[of_track] = _added(track_sums.get(of_track), each)
        sums[counter, each.file] = _added(sums.get((counter, each.file)), each)
    totals = _largest(sums)
    tracks: defaultdict[tuple[str, str], dict[str, Plays]] = defaultdict(dict)
    for (counter, track), total in _largest(track_sums).items():
        tracks[counter][track] = total
    context.report.left_out[_LOWER] += len(sums) - len(totals)
    context.report.kept["play counts"] += len(totals)
    return [
        _Total(counter[0], total, names[counter], tracks.get(counter, _NO_TRACKS))
        for counter, total in totals.items()
    ]


def _nodes(context: Context, listener: str, total: _Total) -> list[tuple[str, Node]]:
    """The counter, and then its tracks' own totals."""
    artist, plays, _, tracks = total
    key = _counter(listener, local(artist, HERE), plays.source)
    facts = [_count(plays.plays), f"{_OBJECT}<{artist}>", f"{_LISTENER}<{listener}>"]
    parts = []
    if plays.last:
        facts.append(fact(LN.lastPlayed, plays.last))
    for track, own in tracks.items():
        facts.append(link(LN.includes, track))
        if own.plays > 1 or own.last:
            part = f"{key}/{digest(local(track, HERE))}"
            parts.append((part, Node(listener, tuple(sorted(_track_total(track, own))))))
            facts.append(link(LN.trackTotal, part))
    notes = (IN_BACKGROUND,) if context.background else ()
    return [(key, Node(listener, tuple(sorted(facts)), notes)), *parts]


def _set_count(context: Context, things: Things, listener: str, total: _Total) -> None:
    ledger, artist, plays = context.ledger, total.artist, total.plays
    (key, new), *parts = _nodes(context, listener, total)
    old, speaker = ledger.get(key), _speaker(context, listener)
    before = [old] if old else []
    for credit in {each for ref in total.names for each in things.other_credits(ref, speaker)}:
        other = _counter(listener, credit, plays.source)
        if [context.follow(each) for each in ledger[other].links(CO.object)] == [artist]:
            before.append(ledger[other])
            ledger.put(other, None)
    # Format 1 kept a credit with guests as an artist of its own.
    for ref in {ref for ref in total.names if len(credited(ref)) > 1}:
        whole = mint(HERE, "artist", ref.name, "", name_key(ref.name))
        for other in (_counter(listener, x, plays.source) for x in (local(whole, HERE), ref.mbid)):
            if other != key and ledger[other].links(CO.object) == [whole]:
                before.append(ledger[other])
                ledger.put(other, None)
    for stale in (each for counter in before for each in counter.links(LN.trackTotal)):
        ledger.put(stale, None)
    for part, node in parts:
        ledger.put(part, node)
    replaced = CO.count, CO.object, LN.lastPlayed, LN.includes, LN.trackTotal
    ledger.put(key, old.setting(replaced, new.facts).plus(notes=new.notes) if old else new)
    if before and (was := sum(each.number(CO.count) or 0 for each in before)) != plays.plays:
        whose, whom = context.label(listener), context.label(artist)
        context.report.replace(f"{whose}'s count of {whom}: {was:,.0f} is now {plays.plays:,}")
        if not context.background:
            context.report.note(_REPLACED)


def _track_total(track: str, total: Plays) -> list[str]:
    facts = [link(LN.totalOf, track), fact(LN.timesPlayed, total.plays)]
    return [*facts, fact(LN.lastHeard, total.last)] if total.last else facts


def _note_sources(context: Context, sources: set[str]) -> None:
    node, new = context.ledger[context.member], {digest(source) for source in sources}
    if (known := set(node.noted(_COUNTS))) and not new <= known:
        context.report.note("These play counts add to those that came from another source.")
    context.ledger.put(context.member, node.plus(notes=[f"{_COUNTS} {each}" for each in new]))
