"""Gives IRIs and descriptions to the music, genres and tags that records mention."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from operator import attrgetter

from linernotes.kg.formats.credits import credited, is_placeholder
from linernotes.kg.formats.records import Album, Artist, Playlist, Ref, Track
from linernotes.kg.identity import HERE, local, mint, name_key
from linernotes.kg.resolution.genre_scheme import rarer_spellings, scheme_spellings
from linernotes.kg.resolution.identity.matching import CLASSES, Mention, Resolver, by_mbid
from linernotes.kg.resolution.identity.own_recordings import add_own_recordings
from linernotes.kg.resolution.ledger.context import HELD, NOT_THEIRS, Context, identifier
from linernotes.kg.resolution.ledger.entailed import with_entailed
from linernotes.kg.resolution.ledger.ledger import Ledger
from linernotes.kg.resolution.ledger.nodes import fact, link
from linernotes.kg.resolution.track_kinds import kinds_of
from linernotes.kg.tags import Genre, tag_key
from linernotes.ontology.namespaces import (
    DCTERMS,
    FOAF,
    IRI,
    LN,
    MO,
    PBO,
    RDF,
    RDFS,
    SKOS,
    TAGS,
    XSD,
)
from linernotes.ontology.syntax import Typed, is_iri
from linernotes.recommender.songs.titles import is_generic

Thing = Artist | Album | Track | Playlist
GENRE = "genre"
"""The prefix of the key for each spelling of an imported genre, and of that key's note."""
_MBID_OF = attrgetter("mbid")


def _lead_artist(ref: Ref) -> Ref:
    """Return the artist whom a credit counts for."""
    return credited(ref)[0]


def _makers(work: Album | Track) -> tuple[Ref, ...]:
    """Return a work's artists. An album has no guests, and "Various Artists" is nobody."""
    if isinstance(work, Track):
        return tuple(each for ref in work.artists for each in credited(ref))
    return tuple(ref for ref in map(_lead_artist, work.artists) if not is_placeholder(ref.name))


def _kind(work: Album | Track) -> str:
    return "album" if isinstance(work, Album) else "track"


def _disambiguation(work: Album | Track) -> str:
    """Return what tells a track with a generic title from its artist's others, or else ""."""
    if isinstance(work, Album) or not (work.album and work.piece and is_generic(work.ref.name)):
        return ""
    album = work.album.ref.name
    return album if work.piece == 1 else f"{album} ({work.piece})"


def _artist_key(ref: Ref, author: str) -> tuple[Ref, str]:
    lead = _lead_artist(ref)
    return lead, author if lead.mbid else ""


def _artist(ref: Ref, author: str) -> Mention:
    return Mention(ref, "", author if ref.mbid else "")


def _in_order(mentions: Mapping[Mention, int]) -> list[Mention]:
    """Sort mentions into the order in which they are resolved.

    Names come before bare ids. Of a catalogue's namesakes, the most mentioned comes first, and so
    gets the name's IRI.

    Names keep their order, but of one name's spellings the commonest comes first, as its label.
    """
    of_id: defaultdict[str, int] = defaultdict(int)
    spellings: defaultdict[str, int] = defaultdict(int)
    for (ref, _, _), times in mentions.items():
        of_id[identifier(ref) if ref.id else ""] += times
        spellings[ref.name] += times
    keys: dict[str, int] = {}
    first = {name: keys.setdefault(name_key(name), len(keys)) for name in spellings}

    def order(mention: Mention) -> tuple[bool, int, int, int, int, Mention]:
        ref = mention.ref
        if ref.id:
            return not ref.name, -of_id[identifier(ref)], 0, 0, 0, mention
        times = 0 if mention.author else mentions[mention]
        return not ref.name, 0, first[ref.name], -spellings[ref.name], -times, mention

    return sorted(mentions, key=order)


def shared_playlist(ref: Ref, owner: str) -> str:
    """Mint a playlist's IRI from its id within a source, or else from its owner and name."""
    if ref.id:
        return mint(HERE, "playlist", ref.id, ref.source, ref.id)
    return mint(HERE, "playlist", ref.name, local(owner, HERE) or ref.source, name_key(ref.name))


def known_genre(ledger: Ledger, key: str) -> Genre | None:
    """Return the genre with this spelling: a common one, else an imported one, else a rarer."""
    imported = (note.partition(" ") for note in ledger[f"{GENRE} {key}"].noted(GENRE))
    found = next((Genre(IRI(iri), label) for iri, _, label in imported), None)
    return scheme_spellings().get(key) or found or rarer_spellings().get(key)


def _tag_of(ledger: Ledger, text: str) -> tuple[str, str] | None:
    """Create the tag for a spelling, and return its IRI and the label that it suggests."""
    key = tag_key(text)
    if not key:
        return None
    genre = known_genre(ledger, key)
    canonical = tag_key(genre.label) if genre else key
    iri = mint(HERE, "tag", canonical, canonical)
    facts = [link(RDF.type, TAGS.Tag)]
    if genre:
        facts.append(link(LN.namesGenre, genre.iri))
    ledger.put(iri, ledger[iri].plus(facts))
    return iri, genre.label if genre else text


def _genre_of(ledger: Ledger, text: str) -> str | None:
    """Return the IRI of the genre with this spelling, and create it if it is unknown."""
    key = tag_key(text)
    if not key:
        return None
    if genre := known_genre(ledger, key):
        return genre.iri
    iri = mint(HERE, "genre", key, key)
    kinds = link(RDF.type, MO.Genre), link(RDF.type, SKOS.Concept)
    if not ledger[iri].facts:
        ledger.put(iri, ledger[iri].plus([*kinds, fact(RDFS.label, text)]))
    return iri


@dataclass
class ResolvedArtists:
    """The artists' IRIs, by reference and speaker. The batches of one entry share them."""

    iris: dict[tuple[Ref, str], str] = field(default_factory=dict)
    credits: dict[tuple[Ref, str], list[str]] = field(default_factory=dict)


class Things:
    """The music that one part mentions.

    Call `mention` for all, `resolve`, and then ask for IRIs.
    """

    def __init__(self, context: Context, resolved: ResolvedArtists) -> None:
        self._context, self._ledger = context, context.ledger
        self._resolvers = {kind: Resolver(context, kind) for kind in CLASSES}
        self._artists: defaultdict[tuple[Ref, str], int] = defaultdict(int)
        self._artist_iris, self._credits = resolved.iris, resolved.credits
        self._works: defaultdict[tuple[Album | Track, str], int] = defaultdict(int)
        self._work_mentions: dict[tuple[Thing, str], Mention] = {}
        self._iris: dict[str, dict[Mention, str]] = {kind: {} for kind in CLASSES}
        self._described: dict[tuple[Thing, str], str] = {}
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._taggers: defaultdict[str, set[str]] = defaultdict(set)
        self._playlists: set[str] = set()
        self._genres: set[str] = set()
        self._refused: set[tuple[str, str]] = set()
        # Caching a method would make a cycle, which keeps all of an import's nodes in memory.
        self._tag = cache(partial(_tag_of, context.ledger))
        self._genre = cache(partial(_genre_of, context.ledger))

    def mention_artist(self, ref: Ref, author: str, times: int = 1) -> None:
        """Count mentions of an artist, unless an earlier batch has resolved them."""
        if (key := _artist_key(ref, author)) not in self._artist_iris:
            self._artists[key] += times

    def mention(self, thing: Thing, author: str, times: int = 1) -> None:
        """Count mentions of a thing, and of the artists, album or tracks that it names."""
        if isinstance(thing, Artist):
            self.mention_artist(thing.ref, author, times)
        elif isinstance(thing, Playlist):
            for track in thing.tracks or ():
                self.mention(track, author)
        else:
            self._works[thing, self._relevant_author(thing, author)] += times
            for artist in _makers(thing):
                self.mention_artist(artist, author, times)
            if isinstance(thing, Track) and thing.album:
                self.mention(thing.album, author, times)

    @staticmethod
    def _relevant_author(thing: Artist | Album | Track, author: str) -> str:
        """Return the author if the thing has an MBID, and otherwise "", as it then can't matter."""
        refs = [thing.ref] if isinstance(thing, Artist) else [thing.ref, *thing.artists]
        if isinstance(thing, Track) and thing.album:
            refs += [thing.album.ref, *thing.album.artists]
        return author if any(map(_MBID_OF, refs)) else ""

    def resolve(self) -> None:
        """Resolve all mentions to IRIs: first the artists, and then their albums and tracks."""
        artists = {key: _artist(*key) for key in self._artists}
        self._place("artist", {artists[key]: n for key, n in self._artists.items()})
        for key, mention in artists.items():
            iri = self._artist_iris[key] = self._iris["artist"][mention]
            named = self._resolvers["artist"].named[mention]
            if named != iri or mention.ref.mbid:
                credits = local(named, HERE) if named != iri else "", mention.ref.mbid
                self._credits[key] = list(filter(None, credits))
        works = {kind: defaultdict[Mention, int](int) for kind in ("album", "track")}
        for (work, author), times in self._works.items():
            mention = self._work_mentions[work, author] = self._work(work, author)
            works[_kind(work)][mention] += times
        for kind, mentions in works.items():
            self._place(kind, mentions)
        add_own_recordings(self._context, self._iris["track"])

    def _place(self, kind: str, mentions: Mapping[Mention, int]) -> None:
        resolved = {each: self._resolvers[kind].resolve(each) for each in _in_order(mentions)}
        self._iris[kind] = {each: self._context.canonical(iri) for each, iri in resolved.items()}

    def _work(self, work: Album | Track, author: str) -> Mention:
        """Return the mention for an album or a track.

        A title is unique within the work of its first artist, since sources differ on the guests.
        A generic title is unique only within its album.
        """
        within = ""
        if work.artists:
            ref = _lead_artist(work.artists[0])
            within = name_key(ref.name) or (identifier(ref) if ref.id else ref.mbid)
            mention = _artist(ref, author)
            iri = self._iris["artist"].get(mention)
            if iri and (ref.iri or iri != self._resolvers["artist"].named[mention]):
                is_namesake = ref.mbid and iri == by_mbid("artist", ref)
                within = ref.mbid if is_namesake else name_key(self._context.label(iri))
        if place := _disambiguation(work):
            within += f"\0{name_key(place)}"
        return Mention(work.ref, within, author if work.ref.mbid else "")

    def artist(self, ref: Ref, author: str) -> str:
        """Return a mentioned artist's IRI."""
        known = None if ref.mbid else self._artist_iris.get((ref, ""))
        return known or self._artist_iris[_artist_key(ref, author)]

    def work(self, work: Album | Track, author: str) -> str:
        """Return a mentioned album's or track's IRI."""
        known = self._work_mentions.get((work, self._relevant_author(work, author)))
        return self._iris[_kind(work)][known or self._work(work, author)]

    def other_credits(self, ref: Ref, author: str) -> list[str]:
        """Return the other keys under which this artist may have been counted or tagged before."""
        return self._credits.get(_artist_key(ref, author), []) if self._credits else []

    def describe(self, thing: Thing, author: str) -> str:
        """Add what a record says of a thing, except a playlist's slots, and return its IRI."""
        if isinstance(thing, Playlist):
            return self._playlist(thing)
        if isinstance(thing, Artist) and not thing.ref.mbid:
            key: tuple[Thing, str] = thing, ""
        else:
            key = thing, self._relevant_author(thing, author)
        if (iri := self._described.get(key)) is None:
            if isinstance(thing, Artist):
                iri = self.artist(thing.ref, author)
            else:
                iri = self.work(thing, author)
            self._described[key] = iri
            self._add(iri, list(self.details(thing, author)))
            if isinstance(thing, Track) and thing.album:
                self._add(self.describe(thing.album, author), [link(MO.track, iri)])
        return iri

    def _add(self, iri: str, facts: list[str]) -> None:
        node = self._ledger[iri]
        if self._context.may_describe(node):
            self._ledger.put(iri, node.plus(facts))
        else:
            self._refused.update((iri, line) for line in facts if not node.has(line))

    def details(self, thing: Artist | Album | Track, author: str) -> Iterator[str]:
        """Yield the facts that a record gives about a thing, beyond its class and its name."""
        for genre in filter(None, map(self._genre, thing.genres)):
            self._genres.add(genre)
            yield link(MO.genre, genre)
        if isinstance(thing, Artist):
            if thing.page.startswith(("http://", "https://")) and is_iri(thing.page):
                yield link(FOAF.page, thing.page)
            if thing.rank:
                yield fact(LN.genreRank, thing.rank)
            yield from (fact(SKOS.altLabel, name) for name in thing.other_names)
            return
        for ref in _makers(thing):
            yield link(FOAF.maker, self.artist(ref, author))
        if thing.year:
            yield fact(DCTERMS.issued, Typed(f"{thing.year:04}", XSD.gYear))
        if isinstance(thing, Album):
            return
        if thing.number:
            yield fact(MO.track_number, thing.number)
        if thing.milliseconds:
            yield fact(MO.duration, Typed(f"{thing.milliseconds:.0f}", XSD.float))
        if place := _disambiguation(thing):
            yield fact(LN.disambiguation, place)
        yield from (link(RDF.type, kind) for kind in kinds_of(thing))

    def _playlist_by_iri(self, ref: Ref, owner: str) -> str | None:
        """Return a reference's IRI if it can be used as a playlist, and otherwise None.

        A known playlist keeps its owner. Another member's is treated as unknown.
        """
        context = self._context
        node = with_entailed(self._ledger[ref.iri])
        if node.facts:
            is_list = not {PBO.Playlist, MO.Record}.isdisjoint(node.links(RDF.type))
            is_hidden = context.member not in ("", node.owner) and self._ledger.is_member(
                node.owner
            )
            if is_hidden or not is_list:
                return None
        elif ref.insists and not ref.iri.startswith((HERE, LN.IRI)):
            facts = [link(RDF.type, PBO.Playlist)]
            facts += [link(FOAF.maker, owner)] if owner else []
            facts += [fact(RDFS.label, ref.name)] if ref.name else []
            self._ledger.put(ref.iri, context.mention(ref.iri)._replace(owner=owner).plus(facts))
        else:
            return None
        self._playlists.add(ref.iri)
        return ref.iri

    def _playlist(self, playlist: Playlist) -> str:
        """Return a playlist's IRI, and create its node if it is new."""
        context, ref = self._context, playlist.ref
        owner = context.listener(playlist.owner) if playlist.owner else ""
        if ref.iri and (known := self._playlist_by_iri(ref, owner)):
            return known
        if not (ref.name or ref.id):
            ref = ref._replace(name=ref.iri.lstrip(HERE))
        iri = shared_playlist(ref, owner)
        whose = owner or context.member
        shared = self._ledger.get(iri)
        if ref.id and whose:
            own = mint(HERE, "playlist", ref.id, local(whose, HERE), ref.source, ref.id)
            is_free = not context.member and not (shared and shared.owner)
            is_theirs = shared is not None and (shared.owner == whose or not owner)
            iri = own if own in self._ledger or not (is_free or is_theirs) else iri
        node = context.mention(iri)
        facts = [link(RDF.type, PBO.Playlist)]
        if owner:
            node = node._replace(owner=owner)
            facts = [*facts, link(FOAF.maker, owner)]
        if ref.id and not context.member:
            facts.append(fact(DCTERMS.identifier, identifier(ref)))
        if context.may_describe(node) and node.texts(RDFS.label) in ([], [ref.id]):
            node = node.with_replaced(
                [RDFS.label], [fact(RDFS.label, ref.name or ref.id or ref.mbid)]
            )
        self._ledger.put(iri, node.plus(facts))
        self._playlists.add(iri)
        return iri

    def tag(self, text: str, author: str) -> str | None:
        """Return the IRI of a spelling's tag, or None if it has no letter or digit."""
        found = self._tag(text)
        if found is None:
            return None
        self._spellings[found[0]][found[1]] += 1
        self._taggers[found[0]].add(author)
        return found[0]

    def finish(self) -> None:
        """Label each new tag by its commonest spelling, and add the counts to the report."""
        for iri, spellings in self._spellings.items():
            node = self._ledger[iri]
            first, *others = self._taggers[iri]
            if not node.texts(RDFS.label):
                label = min(spellings, key=lambda name: (-spellings[name], name))
                is_own = not node.links(LN.namesGenre) and self._ledger.is_member(first)
                node = node.plus([fact(RDFS.label, label)], [f"{HELD} {first}"] if is_own else [])
            is_shared = others or node.noted(HELD) != [first]
            self._ledger.put(iri, node.without_notes(HELD) if is_shared else node)
        report = self._context.report
        for kind in CLASSES:
            report.count_distinct(f"{kind}s", self._iris[kind].values())
        report.count_distinct("playlists", self._playlists)
        report.count_distinct("tags", self._spellings)
        report.count_distinct("genres", self._genres)
        report.left_out[NOT_THEIRS] += len(self._refused)
