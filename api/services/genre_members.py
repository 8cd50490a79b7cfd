"""The artists of a genre, which include those of every genre below it."""

from collections import Counter

from kg.extraction.activity import Activity
from kg.extraction.aliases import reachable
from kg.store.lookups import grouped, links_of, rows_for, while_described
from kg.store.snapshot import Snapshot
from ontology.namespaces import IRI, LN, SKOS

_counted = while_described(lambda facts: dict[IRI, Counter[str]]())


def artists_of_genre(snapshot: Snapshot, genre: IRI) -> Counter[str]:
    """How often each artist, or their music, was given it or a narrower one, or a tag for one."""
    known = _counted(snapshot)
    if genre not in known:
        known[genre] = _count(snapshot, genre)
    return known[genre]


def _count(snapshot: Snapshot, genre: IRI) -> Counter[str]:
    narrower = grouped((wide, narrow) for narrow, wide in links_of(snapshot, SKOS.broader))
    family = set(map(str, reachable(genre, narrower)))
    tags = [tag for tag, named in links_of(snapshot, LN.namesGenre) if named in family]
    given = Counter(dict(rows_for(snapshot, "pages/given-genre", genre=family)))
    given.update(dict(rows_for(snapshot, "pages/tagged-with", tag=tags)))
    activity = Activity(snapshot, [])
    works = activity.works_among(given).intersection(given)
    makers = activity.makers_among(works)
    artists = Counter[str]()
    for thing, times in given.items():
        for artist in makers.get(thing, ()) if thing in works else [activity.aliases.of(thing)]:
            artists[artist] += times
    return artists
