"""Records as triples: plays, taggings, friendships, playlists and ratings."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache

import pyoxigraph as ox

from kg.formats.records import (
    Album,
    Artist,
    Friendship,
    Listen,
    Playlist,
    Plays,
    Rating,
    Record,
    Source,
    Tagging,
    Track,
)
from kg.formats.report import Report
from kg.identity import digest, local, mint
from kg.resolution.counters import ListenCounters
from kg.resolution.listens import listen_lines
from kg.resolution.things import Things
from kg.store.interface import Draft
from kg.terms import RATING_PROPERTIES
from ontology.namespaces import CO, DCTERMS, FOAF, IRI, LN, OLO, RDF, RDFS, REV, TAGS
from ontology.syntax import triple

RATING_VALUES = (*RATING_PROPERTIES.values(), REV.minRating, REV.maxRating, DCTERMS.created)
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


def rating_iri(base: str, listener: str, item: str) -> IRI:
    return IRI(f"{base}rating/{digest(local(listener, base), local(item, base))}")


def tagging_iri(base: str, listener: IRI, target: str, tag: IRI) -> str:
    return f"{base}tagging/{digest(local(listener, base), local(target, base), local(tag, base))}"


def tagging_lines(tagging: str, listener: IRI, target: IRI, tag: IRI) -> Iterator[str]:
    yield f"<{tagging}> <{TAGS.taggedBy}> <{listener}> .\n"
    yield f"<{tagging}> <{TAGS.taggedResource}> <{target}> .\n"
    yield f"<{tagging}> <{TAGS.associatedTag}> <{tag}> .\n"


def rating_lines(
    iri: IRI,
    listener: IRI,
    item: IRI,
    values: Mapping[str, Decimal],
    scale: tuple[Decimal, Decimal],
    time: datetime | None,
) -> list[str]:
    return [
        triple(item, REV.hasReview, iri),
        triple(iri, RDF.type, LN.Rating),
        triple(iri, REV.reviewer, listener),
        triple(iri, REV.minRating, scale[0]),
        triple(iri, REV.maxRating, scale[1]),
        *(triple(iri, RATING_PROPERTIES[name], value) for name, value in values.items()),
        *([triple(iri, DCTERMS.created, time)] if time else []),
    ]


def write_records(
    draft: Draft, records: Sequence[Record], report: Report, *, personal: bool = False
) -> None:
    """Add the records to the draft. Newer counts, ratings and track lists replace older ones.

    Music that a personal import describes leaves with its listener, if nobody else has it.
    """
    statements = _Statements(draft, records, report, personal)
    report.added += draft.add(statements.lines())
    report.replaced += draft.remove(statements.stale + statements.things.stale)
    report.kept.update(statements.things.counts())
    listeners = statements.things.listeners()
    if statements.things.moved:
        report.listeners = None
    elif report.listeners is not None:
        report.listeners.update(listeners)


class _Statements:
    def __init__(
        self, draft: Draft, records: Sequence[Record], report: Report, personal: bool
    ) -> None:
        self._personal = personal
        self._draft, self._base, self._report = draft, draft.base, report
        self._records = records
        self.stale: list[ox.Quad] = []
        self.things = Things(draft)
        self._is_known = cache(lambda iri: bool(draft.about(iri, RDF.type)))
        heard: Counter[Track] = Counter()
        for record in records:
            if isinstance(record, Listen):
                heard[record.track] += 1
            elif isinstance(record, Plays):
                self.things.mention_artist(record.artist)
            elif isinstance(record, Tagging):
                self.things.mention(record.target)
            elif isinstance(record, Rating):
                self.things.mention(record.item)
            elif not isinstance(record, Friendship | Source):
                self.things.mention(record)
        for track, times in heard.items():
            self.things.mention(track, times)
        self.things.settle()

    def lines(self) -> Iterator[str]:
        records, counters = self._records, ListenCounters(self._draft)
        listens = [each for each in records if isinstance(each, Listen)]
        yield from listen_lines(self._draft, self.things, counters, listens, self._report)
        yield from counters.lines(self.stale)
        yield from self._taggings([each for each in records if isinstance(each, Tagging)])
        yield from self._plays([each for each in records if isinstance(each, Plays)])
        yield from self._ratings([each for each in records if isinstance(each, Rating)])
        yield from self._playlists([each for each in records if isinstance(each, Playlist)])
        for record in records:
            if isinstance(record, Friendship):
                self._report.kept["friend links"] += 1
                listener, friend = map(self.things.listener, record)
                yield triple(listener, FOAF.knows, friend)
            elif isinstance(record, Source):
                iri = mint(self._base, "source", record.name, record.name)
                self._report.note(f"{record.name}: {record.terms}")
                yield triple(iri, RDF.type, LN.SimulatedData if record.simulated else LN.Source)
                yield triple(iri, RDFS.label, record.name)
                yield triple(iri, DCTERMS.rights, record.terms)
            elif isinstance(record, Artist | Album | Track):
                iri = self.things.describe(record)
                if not self._personal and not record.ref.id:
                    yield triple(iri, LN.catalogued, True)
        yield from self.things.lines()

    def _supersede(self, subject: str, properties: Collection[str], lines: list[str]) -> None:
        """Mark as stale the subject's stored values of these properties, unless stated again."""
        stored = [quad for quad in self._draft.about(subject) if quad.predicate.value in properties]
        if stored:
            stated = {quad.triple for quad in ox.parse("".join(lines), ox.RdfFormat.N_TRIPLES)}
            self.stale += [quad for quad in stored if quad.triple not in stated]

    def _taggings(self, taggings: list[Tagging]) -> Iterator[str]:
        seen: set[tuple[IRI, IRI, IRI]] = set()
        for listener, target, text in taggings:
            tag = self.things.tag(text)
            if tag is None:
                self._report.left_out["taggings whose tag has no letter or digit"] += 1
                continue
            key = self.things.listener(listener), self.things.describe(target), tag
            if key in seen:
                self._report.left_out["taggings that repeat another once tags are cleaned up"] += 1
                continue
            seen.add(key)
            artist = target.ref if isinstance(target, Artist) else None
            named = self.things.namesakes.credit(artist) if artist else key[1]
            tagging = tagging_iri(self._base, key[0], named, tag)
            yield from tagging_lines(tagging, *key)
            yield from self.things.namesakes.credit_lines(tagging, artist) if artist else ()
        self._report.kept["taggings"] += len(seen)

    def _plays(self, plays: list[Plays]) -> Iterator[str]:
        namesakes, base = self.things.namesakes, self._base
        credit = cache(namesakes.credit)
        sums: dict[tuple[IRI, str, str, int], Plays] = {}
        for each in plays:
            key = self.things.listener(each.listener), credit(each.artist), each.source, each.file
            if other := sums.get(key):
                last = max(filter(None, (each.last, other.last)), default=None)
                each = each._replace(plays=each.plays + other.plays, last=last)
            sums[key] = each
        totals = {key[:3]: sums[key] for key in sorted(sums, key=lambda key: sums[key].plays)}
        self._report.left_out["play counts that another file has as high or higher"] += len(
            sums
        ) - len(totals)
        self._report.kept["play counts"] += len(totals)
        for (listener, named, source), total in totals.items():
            counter = f"{base}plays/{digest(local(listener, base), named, source)}"
            values = [triple(counter, CO.count, total.plays)]
            values += [triple(counter, LN.lastPlayed, total.last)] if total.last else []
            if self._is_known(listener):
                self._supersede(counter, [CO.count, LN.lastPlayed], values)
            yield from values
            yield f"<{counter}> <{LN.listener}> <{listener}> .\n"
            yield f"<{counter}> <{CO.object}> <{self.things.artist(total.artist)}> .\n"
            yield from namesakes.credit_lines(counter, total.artist)

    def _ratings(self, ratings: list[Rating]) -> Iterator[str]:
        latest: dict[tuple[IRI, IRI], Rating] = {}
        for rating in sorted(ratings, key=lambda rating: rating.time or _LONG_AGO):
            latest[self.things.listener(rating.listener), self.things.describe(rating.item)] = (
                rating
            )
        superseded = len(ratings) - len(latest)
        for (listener, item), rating in latest.items():
            iri = rating_iri(self._base, listener, item)
            lines = rating_lines(iri, listener, item, rating.values, rating.scale, rating.time)
            if self._is_known(listener):
                if rating.time and self._rated_after(iri, rating.time):
                    superseded += 1
                    continue
                self._supersede(iri, RATING_VALUES, lines)
            yield from lines
        self._report.kept["ratings"] += len(ratings) - superseded
        self._report.left_out["ratings that the same listener later gave anew"] += superseded

    def _rated_after(self, rating: IRI, time: datetime) -> bool:
        times = (quad.object for quad in self._draft.about(rating, DCTERMS.created))
        return any(
            isinstance(stored, ox.Literal) and datetime.fromisoformat(stored.value) > time
            for stored in times
        )

    def _playlists(self, playlists: list[Playlist]) -> Iterator[str]:
        contents: dict[IRI, list[IRI]] = {}
        for playlist in playlists:
            iri = self.things.describe(playlist)
            if playlist.tracks is not None:
                tracks = list(map(self.things.describe, playlist.tracks))
                if contents.setdefault(iri, tracks) != tracks:
                    self._report.left_out[
                        "playlists of the same name and owner as a longer one"
                    ] += 1
                    contents[iri] = max(contents[iri], tracks, key=len)
        for iri, tracks in contents.items():
            self._report.kept["playlist entries"] += len(tracks)
            slots = {IRI(f"{iri}/{index}"): index for index in range(1, len(tracks) + 1)}
            lines = [triple(iri, OLO.length, len(tracks))]
            lines += [triple(iri, OLO.slot, slot) for slot in slots]
            entries = {
                slot: [triple(slot, OLO.index, index), triple(slot, OLO.item, tracks[index - 1])]
                for slot, index in slots.items()
            }
            for link in self._draft.about(iri, OLO.slot):
                if isinstance(link.object, ox.NamedNode):
                    slot = IRI(link.object.value)
                    self._supersede(slot, [OLO.index, OLO.item], entries.get(slot, []))
            self._supersede(iri, [OLO.length, OLO.slot], lines)
            yield from lines
            for entry in entries.values():
                yield from entry
