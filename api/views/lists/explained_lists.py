"""Builds the results of `recommend`, `compose` and `predict`, with labels, reasons and advice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from linernotes.kg.extraction.activity import Activity
from linernotes.kg.names import labels_of, makers_of
from linernotes.kg.remedies import Advice, Message, RunCommand, joined
from linernotes.kg.results.model import FALLBACKS, UNKNOWN_SHARE, ListKind, ResultList
from linernotes.kg.store.reading.facts import Facts
from linernotes.kg.terms import ANONYMOUS, evidence_of, grouped_by, shared_term
from linernotes.ontology.namespaces import IRI
from linernotes.queries.binder import bind
from linernotes.recommender.explanations import terms
from linernotes.recommender.explanations.terms import Scored
from linernotes.recommender.ratings import on_scale
from linernotes.views.results import Item, Named, Prediction, Reason, Recommendations
from linernotes.wording.clauses import Occasion
from linernotes.wording.lookups import Lookups
from linernotes.wording.scales import rating_text
from linernotes.wording.sentences import sentences
from linernotes.wording.simulation import simulation_notice

_NOBODY_SHARES = Message(
    "Nobody else shares their listening here, so this list cannot draw on other listeners. "
    "A member shares on their own page",
    Advice(", or by `linernotes share USER anonymous`"),
    ".",
)
_NO_HISTORY = Message(
    "This listener has no history yet, so the list goes by popularity. ",
    Advice("Add one with `linernotes import FILE --user NAME`.", "Upload one for a personal list."),
)
_THEN_TRAIN = Message(". Then ", RunCommand("train"), ".")
_FOR_A_BETTER_LIST = Message(
    "For a better list, the store needs listeners of today's music (",
    RunCommand("fetch listenbrainz"),
    ") or the genres of more artists",
    Advice(" (`linernotes enrich wikidata`, or `import` a table of genres)"),
    _THEN_TRAIN,
)


def _iris_to_label(items: Sequence[Scored]) -> list[str]:
    """Return the IRIs whose labels are needed to show these items and their reasons."""
    reasons = [
        each
        for scored in items
        for reason in (*scored.reasons, *scored.rest)
        for each in (reason, *reason.members)
    ]
    shared = {shared_term(key) for reason in reasons for key in reason.shared}
    return [
        *(scored.item for scored in items),
        *map(evidence_of, reasons),
        *(example for reason in reasons for example in reason.examples),
        *(value for value in shared if isinstance(value, IRI)),
    ]


class Presenter:
    """Turns scored items and their reasons into results, with labels and words.

    Without `lookups`, it reads all the labels that the items need in a few queries.
    """

    def __init__(
        self,
        facts: Facts,
        items: Sequence[Scored],
        occasion: Occasion,
        lookups: Lookups | None = None,
        *,
        credited: bool = True,
    ) -> None:
        self.makers = makers_of(facts, [scored.item for scored in items] if credited else [])
        if lookups is None:
            lookups = Lookups.of(Activity(facts, [occasion.listener]))
            needed = chain([occasion.listener], _iris_to_label(items), *self.makers.values())
            lookups.labels.update(labels_of(facts, needed))
        self.lookups, self.labels, self.ties = lookups, lookups.labels, lookups.ties
        self.words = lookups.wording(occasion)
        self._items = items

    @cached_property
    def sentences(self) -> dict[str, str]:
        """The case for each item in one sentence, which differs from its neighbours'."""
        keys = (scored.item for scored in self._items)
        return dict(zip(keys, sentences(self.words, self._items), strict=True))

    def credit(self, item: str) -> str:
        """Return who made a track, an album or a playlist, or "" if that is not known."""
        return ", ".join(sorted(self.labels[maker] for maker in self.makers.get(item, ())))

    def shared(self, scored: Scored) -> list[IRI | str]:
        """Return the descriptions that any of an item's reasons shares with it."""
        reasons = (each for each in scored.reasons if self.words.is_musical(each, scored.item))
        values = (value for each in reasons for value in self.words.shared(each, scored.item))
        return list(dict.fromkeys(values))

    def named(self, thing: str) -> Named:
        return Named(iri=str(thing), label=str(self.labels[thing]))

    def reason(self, reason: terms.Reason, item: str) -> Reason:
        shared = tuple(
            self.named(value) if isinstance(value, IRI) else Named(iri=None, label=value)
            for value in self.words.shared(reason, item)
        )
        property = grouped_by(reason)
        return Reason(
            iri=str(evidence_of(reason)),
            label=str(self.words.common.label(shared_term(reason.evidence))),
            kind=str(reason.kind),
            contribution=float(reason.contribution),
            count=reason.count,
            grouped_by=str(property) if property else None,
            through={name: float(part) for name, part in reason.through.items()},
            shared=shared,
            text=self.words.reason(reason, item),
        )

    def item(self, scored: Scored, rank: int | None) -> Item:
        return Item(
            iri=str(scored.item),
            label=str(self.labels[scored.item]),
            by=self.credit(scored.item) or None,
            rank=rank,
            score=float(scored.score),
            text=self.sentences[scored.item],
            remainder=float(scored.remainder),
            reasons=tuple(self.reason(reason, scored.item) for reason in scored.reasons),
        )

    def items(self, ranked: Sequence[Scored]) -> tuple[Item, ...]:
        return tuple(self.item(scored, rank) for rank, scored in enumerate(ranked, start=1))


def present(facts: Facts, results: ResultList, lookups: Lookups | None = None) -> Presenter:
    """Return the presenter for a list's items."""
    occasion = Occasion(results.ranking.listener, results.continued)
    credited = results.kind is not ListKind.ARTISTS
    return Presenter(facts, results.ranking.items, occasion, lookups, credited=credited)


def advice(
    facts: Facts, listener: str, kind: ListKind, method: str, has_items: bool, unknown: float | None
) -> str | None:
    """Return what would make a poor list better, or None.

    The advice is the same whether or not other members are private. `unknown` is the share of the
    listening that the model knows nothing of, if that is over half.
    """
    text = _advice_on_missing_data(kind, method, has_items)
    if has_items and method in FALLBACKS and _has_no_history(facts, listener):
        text = _NO_HISTORY
    if unknown:
        text = text or _FOR_A_BETTER_LIST
    # A member is always told that nobody shares, and a visitor only along with other advice.
    is_told = bool(text) if listener == ANONYMOUS else facts.member(listener)
    if is_told and method != "rediscovery" and _nobody_else_shares(facts, listener):
        text = joined(" ", [_NOBODY_SHARES, text or ""])
    return joined(" ", [_unknown_listening(unknown), text or ""]) if unknown else text


def advice_on(facts: Facts, results: ResultList) -> str | None:
    ranking, unknown = results.ranking, results.measures.get(UNKNOWN_SHARE)
    if results.is_filtered and not ranking.items:
        return "Nothing that matches is new to you and scores above zero. Ask for something wider."
    if results.is_filtered and ranking.method in FALLBACKS:
        return "Nothing that matches is linked to your music, so these are the most popular."
    return advice(
        facts, ranking.listener, results.kind, ranking.method, bool(ranking.items), unknown
    )


def warning_of_unknown(share: float, noun: str) -> str:
    """Return the warning that the models hardly know a listener's music, with the remedy."""
    return joined(" ", [_unknown_listening(share, noun), _FOR_A_BETTER_LIST])


def _unknown_listening(share: float, noun: str = "list") -> str:
    part = "next to none" if share == 1 else f"only about {1 - share:.0%}"
    return (
        f"This {noun} rests on {part} of the listener's music. "
        "The rest is by artists who have no other listener, tag or genre here."
    )


def _has_no_history(facts: Facts, listener: str) -> bool:
    own = Activity(facts, [listener])
    return listener != ANONYMOUS and not (
        own.plays or own.ratings or own.owned or own.followed or own.taggings or own.tag_counts
    )


def _nobody_else_shares(facts: Facts, listener: str) -> bool:
    def two_listeners() -> set[str]:
        return {row[0] for row in facts.for_engines().select(bind("lookup/two-listeners"))}

    return not facts.cached("two listeners", two_listeners) - {listener}


def _advice_on_missing_data(kind: ListKind, method: str, has_items: bool) -> str | None:
    """Return what to add to the store, if the list is empty or not personal."""
    if method == "rediscovery":
        none = "Every favourite is dismissed, or was played within 90 days of the latest listen."
        return None if has_items else none
    if has_items and method not in FALLBACKS:
        return None
    if kind is ListKind.PLAYLISTS and not has_items:
        return Message(
            "Nothing is left that is new to you and scores above zero. "
            "Import more playlists or albums",
            _THEN_TRAIN,
        )
    if kind is ListKind.TRACKS and has_items:
        return Message(
            "No track that is new to you is linked to this music. For a personal list, the store "
            "needs others' listens or playlists with some of it, or genres of the artists",
            _THEN_TRAIN,
        )
    if kind is ListKind.TRACKS:
        return Message(
            "For a personal list, the store needs tracks that are new to you, such as others' "
            "playlists or a music library",
            _THEN_TRAIN,
        )
    if kind is not ListKind.ARTISTS:
        return "For a personal list, import more playlists or albums with genres, or rate some."
    return Message(
        "For a personal list, the store needs other listeners who play some of these artists (",
        RunCommand("fetch listenbrainz"),
        ") or unheard artists with genres",
        _THEN_TRAIN,
    )


def list_result(
    facts: Facts, results: ResultList, lookups: Lookups | None = None, *, personal: bool = True
) -> Recommendations:
    """Return a list with its labels, its reasons in words, and any advice.

    A list that starts from artists or a playlist is not `personal`, and has no `user`.
    """
    presenter, ranking = present(facts, results, lookups), results.ranking
    items = presenter.items(ranking.items)
    if results.predictions:
        scale = results.scale or presenter.ties.scale(ranking.listener)
        items = tuple(
            replace(item, predicted_rating=float(prediction.score), scale=scale)
            for item, prediction in zip(items, results.predictions, strict=True)
        )
    measures: Mapping[str, Any] = results.measures
    return Recommendations(
        user=presenter.named(ranking.listener) if personal else None,
        method=str(ranking.method),
        fallback=ranking.method in FALLBACKS,
        simulated=simulation_notice(facts) is not None,
        advice=advice_on(facts, results),
        items=items,
        **measures,
    )


def prediction_result(
    facts: Facts, listener: str, scored: Scored, attribute: str, scale: tuple[float, float]
) -> Prediction:
    """Return a predicted rating with its reasons, and the listener's own rating if there is one."""
    presenter = Presenter(facts, [scored], Occasion(listener, predicted=attribute))
    rated = presenter.ties.rating(listener, scored.item)
    rated = rated if rated and attribute in rated.values else None
    item = replace(presenter.item(scored, 1), scale=scale)
    return Prediction(
        **vars(item),
        user=presenter.named(listener),
        attribute=attribute,
        rated=round(on_scale(rated.values[attribute], scale), 6) if rated else None,
        rated_text=rating_text(rated, attribute) if rated else None,
        simulated=simulation_notice(facts) is not None,
    )
