"""From IRIs to labels, and from what people type to IRIs."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import StrEnum
from urllib.parse import unquote

from kg.errors import AmbiguousError, NotFoundError
from kg.identity import name_key, search_key
from kg.store.facts import Facts
from kg.store.lookups import grouped, links_of, remembered
from ontology.namespaces import DC, DCTERMS, FOAF, IRI, MO, PBO, RDF, RDFS, SKOS, TAGS
from ontology.syntax import is_iri
from queries.binder import bind, substitute

_NAMING = (RDFS.label, SKOS.prefLabel, FOAF.name, DCTERMS.title, DC.title)
_labels = remembered(lambda facts: dict[str, str]())


class Role(StrEnum):
    """Where a thing has several, the first one here is its main role."""

    TRACK = "track"
    ALBUM = "album"
    PLAYLIST = "playlist"
    ARTIST = "artist"
    LISTENER = "listener"
    GENRE = "genre"
    TAG = "tag"


PLAYLISTS = Role.PLAYLIST, Role.ALBUM

_ROLES = {
    MO.Track: Role.TRACK,
    MO.Record: Role.ALBUM,
    PBO.Playlist: Role.PLAYLIST,
    MO.MusicArtist: Role.ARTIST,
    MO.MusicGroup: Role.ARTIST,
    MO.SoloMusicArtist: Role.ARTIST,
    FOAF.Person: Role.LISTENER,
    MO.Genre: Role.GENRE,
    TAGS.Tag: Role.TAG,
}


def _names(
    facts: Facts, property: IRI, things: Iterable[IRI] | None = None
) -> list[tuple[str, str]]:
    """Things with their names under one property, plain and English ones first."""
    rows = facts.select(bind("lookup/names", property=[property], thing=things))
    ranked = [(language not in ("", "en"), str(name), thing) for thing, name, language in rows]
    return [(thing, name) for _, name, thing in sorted(ranked)]


def stated_labels(facts: Facts, things: Iterable[str] | None = None) -> dict[str, str]:
    """Each named thing's best name: its label before any other, and plain or English text first."""
    labels: dict[str, str] = {}
    missing = None if things is None else {IRI(thing) for thing in things if is_iri(thing)}
    for property in _NAMING:
        if missing == set():
            break
        for thing, name in _names(facts, property, missing):
            labels.setdefault(thing, name)
        missing = missing and missing - labels.keys()
    return labels


def last_segment(iri: str) -> str:
    return unquote(re.split(r"[/#:]", iri.rstrip("/#"))[-1]).replace("_", " ") or iri


def label_of(facts: Facts, thing: str) -> str:
    return _labels(facts).get(thing) or labels_of(facts, [thing])[thing]


def labels_of(facts: Facts, things: Iterable[str]) -> dict[str, str]:
    """A label for each thing. One that has no name goes by the end of its IRI."""
    wanted, known = set(things), _labels(facts)
    if new := wanted.difference(known):
        labels = stated_labels(facts, new)
        known.update({thing: labels.get(thing) or last_segment(thing) for thing in new})
    return {thing: known[thing] for thing in wanted}


class Labels(dict[str, str]):
    """Labels, each looked up when it is first needed, or all of them at once."""

    def __init__(self, facts: Facts, everything: bool) -> None:
        super().__init__(stated_labels(facts) if everything else {})
        self._facts = facts

    def __missing__(self, thing: str) -> str:
        return self.setdefault(thing, labels_of(self._facts, [thing])[thing])


def makers_of(facts: Facts, works: Iterable[str]) -> dict[str, list[IRI]]:
    return dict(grouped(links_of(facts, FOAF.maker, works)))


def main_role(facts: Facts, thing: str) -> Role | None:
    """Nearly everything states its class, which is quicker to read than all its uses."""
    stated = {_ROLES.get(IRI(str(quad.object)[1:-1])) for quad in facts.about(thing, RDF.type)}
    roles = [role for role in Role if role in stated] or roles_of(facts, [thing])[thing]
    return roles[0] if roles else None


def roles_of(facts: Facts, things: Iterable[str]) -> defaultdict[str, list[Role]]:
    found = defaultdict(set)
    for thing, kind in facts.select(
        bind("lookup/roles", thing=[IRI(each) for each in set(things) if is_iri(each)])
    ):
        found[thing].add(_ROLES.get(kind))
    return defaultdict(list, {key: [role for role in Role if role in found[key]] for key in found})


class _NameIndex:
    """Every name in the facts, under its search key."""

    def __init__(self, facts: Facts) -> None:
        self.labels: dict[str, str] = {}
        self.things: defaultdict[str, list[str]] = defaultdict(list)
        """By their best name."""
        self.also: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        """The few that have other names, each with such a name."""
        for property in _NAMING:
            for thing, name in _names(facts, property):
                if thing not in self.labels:
                    self.labels[thing] = name
                    self.things[search_key(name)].append(thing)
                elif name != self.labels[thing]:
                    self.also[search_key(name)].append((thing, name))
        _labels(facts).update(self.labels)

    def named(self, key: str) -> list[tuple[str, str]]:
        """The things that have any name with this search key, each with that name."""
        best = [(thing, self.labels[thing]) for thing in self.things.get(key, ())]
        return best + self.also.get(key, [])

    def containing(self, text: str, limit: int) -> list[str]:
        """Things whose name holds every word: equal names first, then those that start so."""
        key = search_key(text)
        words = key.split()
        found = [name for name in self.things if words and all(word in name for word in words)]
        found.sort(key=lambda name: (not name.startswith(key), len(name), name))
        return [thing for name in found[:limit] for thing in self.things[name]][:limit]


name_index = remembered(_NameIndex)


def find(facts: Facts, text: str, roles: Collection[Role]) -> IRI:
    """The one thing in one of these roles that has this IRI or label.

    The exact label wins, then one that differs in case, then one that differs in accents,
    then a second name.
    """

    def fitting(things: Iterable[str]) -> list[str]:
        return sorted(key for key, own in roles_of(facts, things).items() if set(own) & set(roles))

    text = text.encode(errors="replace").decode()
    exact = [thing for (thing,) in facts.select(bind("lookup/named", label=[text]))]
    matches = fitting([*exact, *([text] if is_iri(text) else [])])
    what = " or ".join(roles)
    if not matches:
        index = name_index(facts)
        alike = fitting(index.things.get(search_key(text), ()))
        matches = [key for key in alike if name_key(index.labels[key]) == name_key(text)] or alike
        matches = matches or fitting(thing for thing, _ in index.also.get(search_key(text), ()))
        if not matches:
            close = difflib.get_close_matches(
                search_key(text), list(index.things), n=8, cutoff=0.75
            )
            near = [index.labels[key] for name in close for key in fitting(index.things[name])]
            near = near or [index.labels[key] for key in fitting(index.containing(text, 30))]
            hint = f"Did you mean {', '.join(near[:3])}?" if near else "Give a label or an IRI."
            raise NotFoundError(f'There is no {what} "{text}". {hint}')
    return _only(matches, text, what)


def _only(matches: list[str], text: str, what: str) -> IRI:
    if len(matches) > 1:
        listed = ", ".join(matches[:10]) + (", …" if len(matches) > 10 else "")
        raise AmbiguousError(
            f'"{text}" names more than one {what}. Give one IRI: {listed}', matches
        )
    return IRI(matches[0])


def _in_role(facts: Facts, things: Iterable[str], role: Role) -> set[str]:
    return {thing for thing, own in roles_of(facts, things).items() if role in own}


def near_names(facts: Facts, text: str, role: Role) -> list[str]:
    """The names in this role that `text` may be a slip for, or be short for; the nearest first."""
    index, key = name_index(facts), search_key(text)
    keys = list(dict.fromkeys([*index.things, *index.also]))
    close = difflib.get_close_matches(key, keys, n=200, cutoff=0.75)
    longer = sorted((name for name in keys if f" {key} " in f" {name} "), key=len)
    named = [pair for name in (*close, *longer) for pair in sorted(index.named(name))]
    fitting = _in_role(facts, (thing for thing, _ in named), role)
    return list(dict.fromkeys(name for thing, name in named if thing in fitting))


def find_exactly(facts: Facts, text: str, role: Role) -> IRI:
    """For what destroys or grants: the thing with this very IRI or name, and never a near one.

    Only a miss builds the index of names, which every new listen would outdate.
    """
    text = text.encode(errors="replace").decode()
    if is_iri(text) and role in roles_of(facts, [text])[text]:
        return IRI(text)
    # An accent may be one character or two, and nobody can see which.
    composed, decomposed = unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)
    queries = (
        substitute("lookup/named-anyhow", property=each, composed=composed, decomposed=decomposed)
        for each in _NAMING
    )
    matches = _in_role(facts, (row[0] for query in queries for row in facts.select(query)), role)
    if not matches:
        alike = name_index(facts).named(search_key(text))
        mixed = (thing for thing, name in alike if unicodedata.normalize("NFC", name) == composed)
        matches = _in_role(facts, mixed, role)
    if not matches:
        near = " or ".join(f'"{label}"' for label in near_names(facts, text, role)[:3])
        hint = f"Did you mean {near}?" if near else "Give the exact label or an IRI."
        raise NotFoundError(f'There is no {role} named exactly "{text}". {hint}')
    return _only(sorted(matches), text, role)
