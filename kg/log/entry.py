"""One entry of the log: its records, whose they are, and when and from which files they came."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Protocol, TypeAlias, TypeVar, cast

from linernotes.kg.formats import records
from linernotes.kg.formats.records import Record, Ref
from linernotes.kg.identity import HERE, listener_iri
from linernotes.kg.log import actions
from linernotes.kg.log.actions import Action, Feedback
from linernotes.recommender.ratings import ATTRIBUTES

AnyRecord: TypeAlias = Record | Action
OneKind = TypeVar("OneKind", bound=AnyRecord)

NOUNS: dict[type[AnyRecord], tuple[str, str]] = {
    records.Listen: ("listen", "listens"),
    records.Plays: ("play count", "play counts"),
    records.Rating: ("rating", "ratings"),
    records.Preference: ("follow or ban", "follows and bans"),
    records.Correction: ("correction", "corrections"),
    records.Tagging: ("tagging", "taggings"),
    records.TagWeight: ("tag weight", "tag weights"),
    records.TagCount: ("tag count", "tag counts"),
    records.Playlist: ("playlist", "playlists"),
    records.Artist: ("artist", "artists"),
    records.Album: ("album", "albums"),
    records.Track: ("track", "tracks"),
    records.Copy: ("change to a library", "changes to a library"),
    records.Account: ("account on a music server", "accounts on music servers"),
    records.Friendship: ("friend link", "friend links"),
    records.Source: ("data set", "data sets"),
    records.Statement: ("triple", "triples"),
    actions.SiteRating: ("rating", "ratings"),
    actions.SiteTag: ("tag", "tags"),
    actions.Untagging: ("removed tag", "removed tags"),
    actions.Befriending: ("change of friends", "changes of friends"),
    actions.Dismissal: ('"not this"', '"not this"'),
    actions.Love: ("love or hate", "loves and hates"),
    actions.Ignoring: ("unused artist", "unused artists"),
    actions.ListenDeletion: ("deleted listen", "deleted listens"),
    actions.NotMusic: ('"not music"', '"not music"'),
    actions.SameArtist: ("pair of same artists", "pairs of same artists"),
    actions.Weights: ("set of weights", "sets of weights"),
    actions.Share: ("choice of sharing", "choices of sharing"),
    actions.Consent: ("choice about enrichment", "choices about enrichment"),
    actions.Enrichment: ("artist", "artists"),
    actions.Retraction: ("removed triple", "removed triples"),
    actions.Clearing: ("cleared graph", "cleared graphs"),
    actions.Merge: ("merge of artists", "merges of artists"),
}
"""The singular and the plural by which an entry's summary counts each type of record."""


class Kind(StrEnum):
    """How an entry came into the log. The values are stored."""

    IMPORT = "import"
    UPLOAD = "upload"
    LISTENS = "listens"
    FEEDBACK = "feedback"
    TOKEN = "token"
    SHARING = "sharing"
    ENRICHMENT = "enrichment"
    MERGE = "merge"
    INFERENCE = "inference"
    """An entry with no records, which runs the inference that listens and feedback deferred."""
    UPDATE = "update"
    EDIT = "edit"
    """The changes that another tool made to the facts on a remote store's server."""
    MIGRATION = "migration"
    """All the facts of a store of format 1."""


_UNCOUNTED = {Kind.INFERENCE: "what newer listens entail", Kind.UPDATE: "no change"}


class Batch(Protocol):
    """All play counts of some listeners, in a compact form until they are needed. See `batches`."""

    @property
    def size(self) -> int: ...

    @property
    def content(self) -> bytes:
        """The batch as the log stores it."""

    def records(self) -> Sequence[AnyRecord]: ...


@dataclass(frozen=True)
class Part:
    """The records of an entry that came from one member, or from nobody in particular."""

    records: Sequence[AnyRecord]
    member: Ref | None = None
    files: tuple[str, ...] = ()
    background: bool = False
    """Whether its listeners are training data only, and get no published lists."""
    batch: Batch | None = None
    """The play counts that the part holds in place of `records`, if they are many."""

    @cached_property
    def by_type(self) -> dict[type[AnyRecord], list[AnyRecord]]:
        groups: dict[type[AnyRecord], list[AnyRecord]] = {kind: [] for kind in NOUNS}
        for record in self.records:
            groups[type(record)].append(record)
        return {kind: group for kind, group in groups.items() if group}

    def of(self, kind: type[OneKind]) -> list[OneKind]:
        """Return the records of one type."""
        return cast(dict[type[OneKind], list[OneKind]], self.by_type).get(kind, [])


class Heading(NamedTuple):
    """The summary of an entry, which `linernotes log` and the provenance triples show."""

    kind: Kind
    time: datetime
    listeners: tuple[str, ...]
    """The listeners whose data or feedback it is. A data set names nobody."""
    files: tuple[str, ...]
    summary: str


@dataclass(frozen=True)
class Entry:
    """One item of the log, which is applied or undone as a whole."""

    kind: Kind
    parts: list[Part]
    time: datetime = field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))

    @cached_property
    def heading(self) -> Heading:
        authors = [part.member for part in self.parts if part.member]
        if self.kind is Kind.FEEDBACK:
            authors += [
                record.listener for record in self._records() if isinstance(record, Feedback)
            ]
        return Heading(
            self.kind,
            self.time,
            tuple(dict.fromkeys(listener_iri(HERE, ref) for ref in authors)),
            tuple(dict.fromkeys(name for part in self.parts for name in part.files)),
            self._summary(),
        )

    def _records(self) -> Iterable[AnyRecord]:
        return (record for part in self.parts for record in part.records)

    def _summary(self) -> str:
        counts: Counter[type[AnyRecord]] = Counter()
        for part in self.parts:
            counts.update({kind: len(group) for kind, group in part.by_type.items()})
            if part.batch:
                counts[records.Plays] += part.batch.size
        if counts.total() == 1 and (words := next(map(_describe_record, self._records()), "")):
            return words
        amounts = [
            f"1 {NOUNS[kind][0]}" if count == 1 else f"{count:,} {NOUNS[kind][1]}"
            for kind, count in counts.items()
        ]
        role = ", as background" if any(part.background for part in self.parts) else ""
        summary = ", ".join(amounts) + role
        return summary or _UNCOUNTED.get(self.kind, "became a member")


def _describe_record(record: AnyRecord) -> str:
    """Return a phrase that describes a single record, or "" if its type has none."""
    match record:
        case records.Listen(track=track):
            return f"played {track.ref.name}, by {track.artists[0].name}"
        case actions.SiteRating(item=item, values=values) if set(values.values()) == {None}:
            cleared = "the rating" if len(values) == len(ATTRIBUTES) else ", ".join(values)
            return f"removed {cleared} of {item.label}"
        case actions.Consent(is_given=is_given):
            return f"{'allowed' if is_given else 'forbade'} looking up their private artists"
        case actions.Share(level):
            return f"became {level}"
        case actions.SiteRating(item=item):
            return f"rated {item.label}"
        case actions.SiteTag(item=item, tag=tag):
            return f"tagged {item.label} as {tag}"
        case actions.Untagging(item=item, tag=removed):
            return f"removed the tag {removed.label} from {item.label}"
        case actions.Befriending(taken_back=taken_back):
            # The friend is not named, since they may stop sharing.
            return "dropped a friend" if taken_back else "added a friend"
        case actions.Dismissal(item=item, taken_back=taken_back):
            return f'{"took back" if taken_back else "said"} "not this" of {item.label}'
        case actions.Love(item=loved, score=score):
            verbs = {actions.LOVED: "loved", actions.HATED: "hated"}
            title = loved.label if isinstance(loved, actions.Named) else loved.ref.name
            return f"{verbs.get(score, 'took back a love or hate of')} {title}"
        case actions.Ignoring(item=item, taken_back=taken_back):
            return f'{"took back" if taken_back else "said"} "don\'t use" of {item.label}'
        case actions.ListenDeletion(artist=artist, title=title, taken_back=taken_back):
            return f"{'restored' if taken_back else 'deleted'} a listen of {title}, by {artist}"
        case actions.NotMusic(item=item, taken_back=taken_back):
            return f'{"took back" if taken_back else "said"} "not music" of {item.label}'
        case actions.SameArtist(alias=alias, artist=same, taken_back=taken_back):
            return f"{'took back' if taken_back else 'said'} that {alias.label} is {same.label}"
    return ""
