"""Reads the descriptions that artists have now, to replace those that a model was trained on."""

from collections.abc import Collection

from linernotes.kg.extraction.activity import Activity
from linernotes.kg.extraction.artist_matrices import artists_among, description_keys
from linernotes.kg.extraction.descriptions import Descriptions
from linernotes.kg.store.reading.facts import Facts
from linernotes.kg.store.reading.lookups import links_of, rows_for
from linernotes.ontology.namespaces import FOAF, IRI
from linernotes.recommender.arrays import Vocabulary
from linernotes.recommender.datasets import CurrentDescriptions


def current_descriptions(
    facts: Facts, artists: Vocabulary, changed: Collection[str] | None
) -> CurrentDescriptions:
    """Return the descriptions of a model's artists, and of those who have come since.

    Given the things that have `changed`, it reads only what they affect.
    """
    activity = Activity(facts, [])
    descriptions, aliases = Descriptions(activity), activity.aliases
    affected = None
    if changed is not None:
        links = FOAF.maker, *descriptions.links_between_artists()
        affected = _with_values(activity, changed, links)
        activity.things = _with_subjects(activity, affected, links)
    described, ranks = descriptions.of_artists(), descriptions.ranks()
    if affected is not None:
        described = {thing: described[thing] for thing in affected & described.keys()}
        ranks = [row for row in ranks if row[0] in affected]

    known = {aliases.of(artist) for artist in aliases.every(described) if artist in artists}
    new = _artists_by_class_or_use(activity, described.keys() - known - activity.placeholders.every)
    keys = description_keys(described, known | new)
    return CurrentDescriptions(aliases.canonical, keys, ranks, affected)


def _with_values(activity: Activity, things: Collection[str], links: Collection[IRI]) -> set[IRI]:
    """Return the canonical IRIs of some things, and of all that they link to."""
    every = activity.aliases.every(things)
    values = (value for each in links for _, value in links_of(activity.facts, each, every))
    return set(map(activity.aliases.of, (*things, *values)))


def _with_subjects(activity: Activity, things: Collection[str], links: Collection[IRI]) -> set[IRI]:
    """Return all the IRIs of some things, and of all that link to them."""
    every, found = activity.aliases.every(things), set(things)
    for each in links:
        rows = rows_for(activity.facts, "lookup/subjects", property=[each], value=every)
        found.update(subject for (subject,) in rows if type(subject) is IRI)
    return set(activity.aliases.every(found))


def _artists_by_class_or_use(activity: Activity, things: set[IRI]) -> set[IRI]:
    """Return the artists among some things. What has no class is one if it is played or tagged."""
    artists = artists_among(activity, things)
    untyped = things - artists
    artists.update(row[1] for row in (*activity.plays_on(untyped), *activity.taggings_on(untyped)))
    artists.update(row[0] for row in activity.tag_weights_of(thing=activity.aliases.every(untyped)))
    return artists - activity.works_among(artists)
