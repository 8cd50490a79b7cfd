"""Which names and MBIDs are one artist, whatever order they were imported in.

A name seen with exactly one MBID is that artist, under the IRI of the first such name. A name
seen with two is ambiguous: each MBID is an artist, and the bare name stays a third. Since a later
import can change this, a fact says how it named its artist (`ln:credited`) and is moved if need be.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

import pyoxigraph as ox

from kg.formats.records import Ref
from kg.identity import local, mint
from kg.resolution.counters import ListenCounters
from kg.store.interface import Draft
from kg.store.lookups import grouped, links_of, subjects_of, values_of
from ontology.namespaces import CO, DCTERMS, IRI, LN, MO, OWL, RDF, RDFS
from ontology.syntax import triple

_NOT_MOVED = RDF.type, RDFS.label, MO.musicbrainz_guid, LN.pairing, DCTERMS.identifier


class Namesakes:
    """A credit is an MBID, or the IRI (less the base) that a name has by itself."""

    def __init__(self, draft: Draft, by_name: Mapping[Ref, IRI], mbids: Iterable[Ref]) -> None:
        self._draft, self._base, self._by_name = draft, draft.base, by_name
        stored = (
            {tuple(str(text).split(" ", 1)) for _, text in values_of(draft, LN.pairing)}
            if by_name or mbids
            else set()
        )
        self._pairs: set[tuple[str, ...]] = {
            (ref.mbid, self._name_credit(ref)) for ref in mbids if ref.name or ref.id
        }
        self._before, self._after = self._resolve(stored), self._resolve(stored | self._pairs)
        self._pairs = self._pairs | stored

    def _name_credit(self, ref: Ref) -> str:
        return local(self._by_name[ref._replace(mbid="")], self._base)

    def credit(self, ref: Ref) -> str:
        return ref.mbid or self._name_credit(ref)

    def _alone(self, credit: str) -> IRI:
        if "/" not in credit:
            return mint(self._base, "artist", "", credit)
        return IRI(credit if ":" in credit else self._base + credit)

    def _resolve(self, pairs: set[tuple[str, ...]]) -> dict[str, IRI]:
        mbids = grouped((name, mbid) for mbid, name in pairs)
        plain = grouped((found[0], name) for name, found in mbids.items() if len(found) == 1)
        return {
            credit: self._alone(min(names))
            for mbid, names in plain.items()
            for credit in (mbid, *names)
        }

    def artist(self, ref: Ref) -> IRI:
        credit = self.credit(ref)
        return self._after.get(credit) or self._alone(credit)

    def credit_lines(self, subject: str, ref: Ref) -> list[str]:
        """Nothing for the usual case: a bare name that stands for its own IRI."""
        if not ref.mbid and (not self._after or self.artist(ref) == self._by_name[ref]):
            return []
        return [triple(subject, LN.credited, self.credit(ref))]

    def pairing_lines(self, artists: Mapping[IRI, object]) -> Iterator[str]:
        for mbid, name in self._pairs:
            if (artist := self._after.get(mbid) or self._alone(mbid)) in artists:
                yield triple(artist, LN.pairing, f"{mbid} {name}")

    def move_facts(self) -> bool:
        """Point the stored facts at the artists that their credits now mean; say if any moved."""
        moves = {
            credit: (old, new)
            for credit in sorted(self._before.keys() | self._after.keys())
            if (old := self._before.get(credit) or self._alone(credit))
            != (new := self._after.get(credit) or self._alone(credit))
            and self._draft.about(old, RDF.type)
        }
        added: list[str] = []
        stale: list[ox.Quad] = []
        counters = ListenCounters(self._draft)
        for old in {old for old, _ in moves.values()}:
            targets = {credit: new for credit, (start, new) in moves.items() if start == old}
            added += self._move_links(old, targets, counters, stale)
            for credit, new in targets.items():
                added += self._move_identity(credit, old, new, stale)
        self._draft.remove(stale)
        outdated: list[ox.Quad] = []
        self._draft.add([*added, *counters.lines(outdated)])
        self._draft.remove(outdated)
        for old in {old for old, _ in moves.values()} - {*self._after.values()}:
            if not self._draft.linking_to(old) and not self._draft.about(old, DCTERMS.identifier):
                self._draft.remove(self._draft.about(old))
        return bool(moves)

    def _move_links(
        self, old: IRI, targets: dict[str, IRI], counters: ListenCounters, stale: list[ox.Quad]
    ) -> Iterator[str]:
        draft, own = self._draft, local(old, self._base)

        def destination(subject: str) -> tuple[IRI, list[str]]:
            """Where a subject's link now leads, and the credit that it must then state."""
            stated = [
                quad.object.value
                for quad in draft.about(subject, LN.credited)
                if isinstance(quad.object, ox.Literal)
            ]
            credit = min(
                (each for each in stated if (self._before.get(each) or self._alone(each)) == old),
                default=own,
            )
            return targets.get(credit, old), [triple(subject, LN.credited, credit)] * (
                credit in targets
            )

        for link in draft.linking_to(old):
            subject = IRI(str(link.subject)[1:-1])
            listens = (
                subjects_of(draft, LN.countedIn, subject)
                if link.predicate.value == CO.object
                else []
            )
            if not listens:
                new, credit = destination(subject)
                if new != old:
                    stale.append(link)
                    yield from [triple(subject, IRI(link.predicate.value), new), *credit]
                continue
            # Listens are counted anew, each in the counter of the artist that it now means.
            listener, times = (
                links_of(draft, LN.listener, [subject])[0][1],
                dict(values_of(draft, LN.playedAt, listens)),
            )
            stale += [*draft.about(subject), *draft.linking_to(subject)]
            for listen in listens:
                (new, credit), time = destination(listen), times.get(listen)
                counter = counters.count(listener, new, time and datetime.fromisoformat(time))
                yield from [triple(listen, LN.countedIn, counter), *credit]

    def _move_identity(
        self, credit: str, old: IRI, new: IRI, stale: list[ox.Quad]
    ) -> Iterator[str]:
        yield triple(new, RDF.type, MO.MusicArtist)
        named, is_name = bool(self._draft.about(new, RDFS.label)), "/" in credit
        for quad in self._draft.about(old):
            property, value = quad.predicate.value, str(quad.object)
            if property in (MO.musicbrainz_guid, LN.pairing) and value.startswith(f'"{credit}'):
                stale.append(quad)
            elif not (property == RDFS.label and not named) and (
                property in _NOT_MOVED or not is_name
            ):
                continue
            yield f"<{new}> <{property}> {value} .\n"
        if is_name and old == self._alone(credit):
            stale += self._draft.about(old, RDF.type)
            yield triple(old, OWL.sameAs, new)
        elif is_name:
            stale += [
                quad
                for quad in self._draft.about(new, OWL.sameAs)
                if quad.object == ox.NamedNode(old)
            ]
