"""The named things that records mention: their IRIs, and the triples that describe them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

import pyoxigraph as ox

from kg.formats.records import Album, Artist, Playlist, Ref, Track
from kg.identity import local, mint, name_key
from kg.resolution.namesakes import Namesakes
from kg.resolution.register import MUSICBRAINZ, Mention, Register, identifiers
from kg.store.interface import Draft
from kg.store.lookups import grouped, values_of
from kg.tags import genres_by_key, tag_key
from ontology.namespaces import DCTERMS, FOAF, IRI, LN, MO, PBO, RDF, RDFS, SKOS, TAGS, XSD
from ontology.syntax import Term, Typed, is_iri, triple

Thing = Artist | Album | Track | Playlist
_CLASSES = {"artist": MO.MusicArtist, "album": MO.Record, "track": MO.Track}
_NOBODY = "various artists", "various"
_COUNTED = {
    FOAF.Person: "listeners",
    MO.MusicArtist: "artists",
    MO.Record: "albums",
    MO.Track: "tracks",
    PBO.Playlist: "playlists",
    TAGS.Tag: "tags",
}


def listener_iri(base: str, ref: Ref) -> IRI:
    """A listener is known by an id within a source, or else by name."""
    key = ref.id or name_key(ref.name)
    return mint(base, "listener", key, ref.source, key)


def _mention(work: Album | Track) -> Mention:
    """A title is unique within the work of its first artist: sources differ on the guests."""
    if not work.artists:
        return work.ref, ""
    return work.ref, name_key(work.artists[0].name) or identifiers(work.artists[0])[0]


def _makers(work: Album | Track) -> tuple[Ref, ...]:
    """A compilation's "Various Artists" is nobody, whatever is known of that name."""
    return tuple(
        ref for ref in work.artists if isinstance(work, Track) or name_key(ref.name) not in _NOBODY
    )


class Things:
    """Use in three steps: `mention` everything, `settle`, then ask for IRIs and for `lines`."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._base = draft, draft.base
        self._registers = {kind: Register(draft, kind, iri) for kind, iri in _CLASSES.items()}
        self._scheme = genres_by_key(draft)
        self._artists: Counter[Ref] = Counter()
        self._artist_iris: dict[Ref, IRI] = {}
        self._credits: set[str] = set()
        self._classes: dict[IRI, IRI] = {}
        self._names: defaultdict[IRI, Counter[str]] = defaultdict(Counter)
        self._ids: dict[IRI, str] = {}
        self._statements: set[tuple[IRI, IRI, Term]] = set()
        self._described: dict[Thing, IRI] = {}
        self._tag_key = cache(tag_key)
        self._tags: dict[str, IRI] = {}
        self.listener = cache(self._listener)
        self.stale: list[ox.Quad] = []
        """Labels that were only ids, and give way to names."""

    def mention_artist(self, ref: Ref, times: int = 1) -> None:
        self._artists[ref] += times

    def mention(self, thing: Thing, times: int = 1) -> None:
        if isinstance(thing, Artist):
            self.mention_artist(thing.ref, times)
        elif isinstance(thing, Playlist):
            for track in thing.tracks or ():
                self.mention(track)
        else:
            kind = "album" if isinstance(thing, Album) else "track"
            self._registers[kind].mentions[_mention(thing)] += times
            for artist in _makers(thing):
                self.mention_artist(artist, times)
            if isinstance(thing, Track) and thing.album:
                self.mention(thing.album, times)

    def settle(self) -> None:
        """Artists are placed by name and id first, and then their MBIDs have the last word."""
        artists = self._registers["artist"]
        for ref, times in self._artists.items():
            if ref.name or ref.id:
                artists.mentions[ref._replace(mbid=""), ""] += times
        for kind, register in self._registers.items():
            register.settle()
            for mention, iri in register.iris.items() if register is not artists else ():
                self._name(iri, _CLASSES[kind], mention[0], register.mentions[mention])
        by_name = {mention[0]: iri for mention, iri in artists.iris.items()}
        self.namesakes = Namesakes(self._draft, by_name, [ref for ref in self._artists if ref.mbid])
        self.moved = self.namesakes.move_facts()
        for ref, times in self._artists.items():
            iri = self._name(self.namesakes.artist(ref), MO.MusicArtist, ref, times)
            self._artist_iris[ref] = iri

    def _name(self, iri: IRI, kind: IRI, ref: Ref, times: int = 1) -> IRI:
        self._classes[iri] = kind
        if ref.name:
            self._names[iri][ref.name] += times
        if ref.id or ref.mbid:
            self._ids[iri] = ref.id or ref.mbid
        for identifier in identifiers(ref):
            if identifier.startswith(f"{MUSICBRAINZ}:"):
                self._statements.add((iri, MO.musicbrainz_guid, ref.mbid))
            else:
                self._statements.add((iri, DCTERMS.identifier, identifier))
        return iri

    def _listener(self, ref: Ref) -> IRI:
        return self._name(IRI(ref.iri) or listener_iri(self._base, ref), FOAF.Person, ref)

    def artist(self, ref: Ref) -> IRI:
        return self._artist_iris[ref]

    def tag(self, text: str) -> IRI | None:
        """The tag that a spelling stands for; None if it has no letter or digit."""
        key = self._tag_key(text)
        if not key:
            return None
        genre = self._scheme.get(key)
        if key not in self._tags:
            usual = self._tag_key(genre.label) if genre else key
            self._tags[key] = iri = mint(self._base, "tag", usual, usual)
            self._classes[iri] = TAGS.Tag
            if genre:
                self._statements.add((iri, LN.namesGenre, genre.iri))
        self._names[self._tags[key]][genre.label if genre else text] += 1
        return self._tags[key]

    def _genre(self, text: str) -> IRI | None:
        key = self._tag_key(text)
        if key in self._scheme:
            return self._scheme[key].iri
        if not key:
            return None
        iri = self._name(mint(self._base, "genre", key, key), MO.Genre, Ref(text))
        self._statements.add((iri, RDF.type, SKOS.Concept))
        return iri

    def describe(self, thing: Thing) -> IRI:
        """A thing's IRI. What the record says of it, but for a playlist's slots, joins `lines`."""
        if isinstance(thing, Playlist):
            return self._playlist(thing)
        iri = self._described.get(thing)
        if iri is None:
            if isinstance(thing, Artist):
                iri = self.artist(thing.ref)
            else:
                kind = "album" if isinstance(thing, Album) else "track"
                iri = self._registers[kind].iris[_mention(thing)]
            self._described[thing] = iri
            details = list(self._details(thing, iri))
            self._statements.update((iri, key, value) for key, value in details if value)
        return iri

    def _details(
        self, thing: Artist | Album | Track, iri: IRI
    ) -> Iterator[tuple[IRI, Term | None]]:
        yield from ((MO.genre, self._genre(genre)) for genre in thing.genres)
        if isinstance(thing, Artist):
            if thing.page.startswith(("http://", "https://")) and is_iri(thing.page):
                yield FOAF.page, IRI(thing.page)
            return
        yield from ((FOAF.maker, self.artist(artist)) for artist in _makers(thing))
        for artist in _makers(thing):
            self._credits.update(self.namesakes.credit_lines(iri, artist))
        if thing.year:
            yield DCTERMS.issued, Typed(f"{thing.year:04}", XSD.gYear)
        if isinstance(thing, Track):
            yield MO.track_number, thing.number
            if thing.milliseconds:
                yield MO.duration, Typed(f"{thing.milliseconds:.0f}", XSD.float)
            if thing.album:
                self._statements.add((self.describe(thing.album), MO.track, iri))

    def _playlist(self, playlist: Playlist) -> IRI:
        ref, owner = playlist.ref, playlist.owner and self.listener(playlist.owner)
        if ref.id:
            iri = mint(self._base, "playlist", ref.id, ref.source, ref.id)
        else:
            scope = local(owner, self._base) if owner else ref.source
            iri = mint(self._base, "playlist", ref.name, scope, name_key(ref.name))
        if owner:
            self._statements.add((iri, FOAF.maker, owner))
        return self._name(iri, PBO.Playlist, ref._replace(mbid=""))

    def listeners(self) -> list[IRI]:
        return [iri for iri, kind in self._classes.items() if kind == FOAF.Person]

    def counts(self) -> Counter[str]:
        return Counter(_COUNTED[kind] for kind in self._classes.values() if kind in _COUNTED)

    def lines(self) -> Iterator[str]:
        few = self._classes if len(self._classes) < 2000 else None
        stored = grouped(values_of(self._draft, RDFS.label, few))
        for iri, kind in self._classes.items():
            yield triple(iri, RDF.type, kind)
            if label := self._new_label(iri, stored[iri]):
                yield triple(iri, RDFS.label, label)
        for statement in self._statements:
            yield triple(*statement)
        yield from self._credits
        if self._artists:
            yield from self.namesakes.pairing_lines(self._classes)

    def _new_label(self, iri: IRI, stored: list[str]) -> str | None:
        """The commonest spelling, or else the id. A name already in the store stays."""
        spellings, id = self._names.get(iri), self._ids.get(iri, "")
        label = min(spellings, key=lambda name: (-spellings[name], name)) if spellings else id
        if stored:
            if label == id or stored != [id]:
                return None
            self.stale += self._draft.about(iri, RDFS.label)
        return label
