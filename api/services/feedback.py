"""What a listener tells us. Each call logs it and refreshes their lists, with no retraining."""

from collections.abc import Mapping
from decimal import Decimal

from api.services.publish import catch_up
from api.services.sharing import Sharing, sharing_of
from kg.errors import NotFoundError, UserError
from kg.extraction.activity import Activity, rating_of
from kg.formats.records import Ref, Track
from kg.identity import portable
from kg.log.entry import Entry, Kind, Part
from kg.log.remarks import (
    HATED,
    LOVED,
    NEITHER,
    Befriending,
    Dismissal,
    Feedback,
    Ignoring,
    Love,
    Named,
    SiteRating,
    SiteTag,
    Untagging,
    Weights,
)
from kg.names import Role, label_of, main_role, makers_of
from kg.store.embedded import Store
from kg.store.facts import Facts
from kg.store.lookups import links_of
from kg.tags import tag_key
from ontology.namespaces import FOAF, IRI, LN, MO, PBO, TAGS
from recommender.ratings import ATTRIBUTES, COMMON_SCALE

MAX_TAG_LENGTH = 100
FIVE_STARS = Decimal(1), Decimal(5)

_CLASSES = {
    Role.TRACK: MO.Track,
    Role.ALBUM: MO.Record,
    Role.PLAYLIST: PBO.Playlist,
    Role.LISTENER: FOAF.Person,
    Role.TAG: TAGS.Tag,
}


def _who(facts: Facts, listener: IRI) -> Ref:
    return Ref(label_of(facts, listener), iri=portable(listener, facts.base))


def _named(facts: Facts, thing: IRI, with_makers: bool = True) -> Named:
    role = main_role(facts, thing)
    makers = makers_of(facts, [thing]).get(thing, []) if with_makers else []
    return Named(
        portable(thing, facts.base),
        _CLASSES.get(role, MO.MusicArtist) if role else MO.MusicArtist,
        label_of(facts, thing),
        tuple(_named(facts, maker, with_makers=False) for maker in sorted(makers)),
    )


def _save(store: Store, *said: Feedback) -> None:
    store.append(Entry(Kind.FEEDBACK, [Part(said)]))
    catch_up(store)


def _check(values: Mapping[str, Decimal], low: Decimal, high: Decimal) -> None:
    for name, value in values.items():
        if name not in ATTRIBUTES:
            raise UserError(f'There is no attribute "{name}". Choose from {", ".join(ATTRIBUTES)}.')
        if not (value.is_finite() and low <= value <= high):
            raise UserError(f'"{name}" is {value}, outside the scale {low} to {high}.')


def rate(
    store: Store,
    listener: IRI,
    item: IRI,
    given: Mapping[str, Decimal | None],
    scale: tuple[Decimal, Decimal] = FIVE_STARS,
) -> bool:
    """Attributes that are not given keep their earlier values, on this scale. None clears one.

    Says whether a rating is left.
    """
    _check({name: scale[0] if value is None else value for name, value in given.items()}, *scale)
    with store.read() as snapshot:
        earlier = rating_of(snapshot, listener, item)
        values = {**(earlier.values if earlier else {}), **given}.values()
        is_left = any(value is not None for value in values)
        if not given or not (is_left or earlier):
            raise UserError(f"Rate at least one of {', '.join(ATTRIBUTES)}.")
        said = SiteRating(_who(snapshot, listener), _named(snapshot, item), given, scale)
    _save(store, said)
    return is_left


def unrate(store: Store, listener: IRI, item: IRI) -> None:
    with store.read() as snapshot:
        if rating_of(snapshot, listener, item) is None:
            raise NotFoundError(f"There is no rating of {label_of(snapshot, item)} to remove.")
    rate(store, listener, item, dict.fromkeys(ATTRIBUTES))


def set_weights(store: Store, listener: IRI, weights: Mapping[str, Decimal]) -> None:
    if not weights:
        raise UserError(f"Give a weight for at least one of {', '.join(ATTRIBUTES)}.")
    _check(weights, Decimal(0), Decimal(1))
    with store.read() as snapshot:
        said = Weights(_who(snapshot, listener), weights)
    _save(store, said)


def tag(store: Store, listener: IRI, thing: IRI, text: str) -> None:
    if len(text) > MAX_TAG_LENGTH or not tag_key(text):
        raise UserError(
            f"A tag needs a letter or a digit, and at most {MAX_TAG_LENGTH} characters."
        )
    with store.read() as snapshot:
        said = SiteTag(_who(snapshot, listener), _named(snapshot, thing), " ".join(text.split()))
    _save(store, said)


def tags_given(facts: Facts, listener: IRI, thing: IRI) -> list[IRI]:
    activity = Activity(facts, [listener])
    usual = activity.aliases.of(thing)
    return sorted(tag for _, tagged, tag in activity.taggings if tagged == usual)


def untag(store: Store, listener: IRI, thing: IRI, tag: IRI) -> None:
    with store.read() as snapshot:
        if tag not in tags_given(snapshot, listener, thing):
            raise NotFoundError(f"There is no such tag of {label_of(snapshot, thing)} to remove.")
        said = Untagging(_who(snapshot, listener), _named(snapshot, thing), _named(snapshot, tag))
    _save(store, said)


def friends_of(facts: Facts, listener: IRI) -> list[IRI]:
    """Without those who are no longer public."""
    friends = {friend for _, friend in links_of(facts, FOAF.knows, [listener])}
    return sorted(friends - facts.unshared(LN.Member))


def hidden_friends(facts: Facts, listener: IRI) -> list[IRI]:
    """Those who are no longer public. Only their number may be shown."""
    friends = {friend for _, friend in links_of(facts.unlimited(), FOAF.knows, [listener])}
    return sorted(friends & facts.unshared(LN.Member))


def drop_hidden_friends(store: Store, listener: IRI) -> None:
    with store.read() as snapshot:
        who, hidden = _who(snapshot, listener), hidden_friends(snapshot, listener)
        said = [Befriending(who, _who(snapshot, friend), taken_back=True) for friend in hidden]
    if not said:
        raise NotFoundError("There is no such friend to drop.")
    _save(store, *said)


def befriend(store: Store, listener: IRI, friend: IRI, *, undo: bool = False) -> None:
    """It goes one way: the friend's music counts for the listener, and not the reverse."""
    with store.read() as snapshot:
        if friend == listener:
            raise UserError("A listener cannot be their own friend.")
        if not undo and sharing_of(snapshot, friend) not in (None, Sharing.PUBLIC):
            raise UserError("A friend is a member who is public, or a listener of a data set.")
        said = Befriending(_who(snapshot, listener), _who(snapshot, friend), undo)
    _save(store, said)


def dismiss(store: Store, listener: IRI, thing: IRI, *, undo: bool = False) -> None:
    """Say "not this" of an artist, a playlist or a track, or take that back."""
    with store.read() as snapshot:
        said = Dismissal(_who(snapshot, listener), _named(snapshot, thing), undo)
    _save(store, said)


def loves_and_hates(activity: Activity) -> dict[IRI, int]:
    """One listener's top ratings and "not this", from wherever they came."""
    top = (each.item for each in activity.ratings if each.values.get("overall") == COMMON_SCALE[1])
    return dict.fromkeys(top, LOVED) | {thing: HATED for _, thing in activity.dismissed}


def love(store: Store, listener: IRI, track: IRI | Track, score: int) -> None:
    """A love is on the scale that the listener uses most, which it therefore does not change.

    Some players repeat a track's score after every play. What changes nothing is not logged.
    """
    is_current = not store.is_behind()
    with store.read() as snapshot:
        activity = Activity(snapshot, [listener])
        scores = loves_and_hates(activity)
        if is_current and isinstance(track, IRI) and scores.get(track, NEITHER) == score:
            return
        low, high = (Decimal(str(end)) for end in activity.scale_of(listener))
        item = track if isinstance(track, Track) else _named(snapshot, track)
        said = Love(_who(snapshot, listener), item, score, (low, high))
    _save(store, said)


def ignore(store: Store, listener: IRI, artist: IRI, *, undo: bool = False) -> None:
    """Say "don't use this artist for my recommendations", or take that back."""
    with store.read() as snapshot:
        activity = Activity(snapshot, [listener])
        same = activity.aliases.every([artist]) if undo else ()
        # It may have been said under another of the artist's IRIs.
        meant = sorted(each for _, each in activity.ignorings if each in same) or [artist]
        said = [Ignoring(_who(snapshot, listener), _named(snapshot, each), undo) for each in meant]
    _save(store, *said)
