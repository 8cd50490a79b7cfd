"""What a listener tells us. Each call saves it and refreshes their lists, with no retraining."""

from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from decimal import Decimal

from api.services.publish import publish_change
from kg.errors import UserError
from kg.extraction.activity import rating_of
from kg.names import roles_of
from kg.resolution.statements import (
    RATING_VALUES,
    rating_iri,
    rating_lines,
    tagging_iri,
    tagging_lines,
)
from kg.resolution.things import Things
from kg.store.interface import Draft, Store
from kg.terms import WEIGHT_PROPERTIES
from ontology.namespaces import IRI, LN
from ontology.syntax import triple
from queries.binder import bind
from recommender.ratings import ATTRIBUTES, COMMON_SCALE

PATIENCE = 60
"""Seconds to wait for an import or a training to finish."""
MAX_TAG_LENGTH = 100
FIVE_STARS = Decimal(1), Decimal(5)


def _save(store: Store, listener: IRI, change: Callable[[Draft], Iterable[str]]) -> None:
    with store.write("a listener's feedback", PATIENCE) as draft:
        if not roles_of(draft, [listener]):
            raise UserError("That listener is no longer in the store.")
        draft.add(change(draft))
        publish_change(draft, [listener])


def _clear(draft: Draft, subject: str, properties: Iterable[IRI]) -> None:
    draft.remove(quad for property in properties for quad in draft.about(subject, property))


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
) -> None:
    """Attributes that are not given keep their earlier values, on this scale. None clears one."""
    _check({name: scale[0] if value is None else value for name, value in given.items()}, *scale)

    def change(draft: Draft) -> list[str]:
        (bottom, top), (low, high) = COMMON_SCALE, scale
        kept = {
            name: round(low + (high - low) * Decimal((value - bottom) / (top - bottom)), 6)
            for name, value in rating_of(draft, listener, item).items()
        }
        values = {name: value for name, value in {**kept, **given}.items() if value is not None}
        if not given or not values:
            raise UserError(f"Rate at least one of {', '.join(ATTRIBUTES)}.")
        rows = draft.select(bind("extract/ratings-of", listener=[listener]))
        earlier = sorted(rating for rating, _, rated in rows if rated == item)
        for rating in earlier:
            _clear(draft, rating, RATING_VALUES)
        iri = earlier[0] if earlier else rating_iri(draft.base, listener, item)
        now = datetime.now(UTC).replace(microsecond=0)
        return rating_lines(iri, listener, item, values, scale, now)

    _save(store, listener, change)


def set_weights(store: Store, listener: IRI, weights: Mapping[str, Decimal]) -> None:
    _check(weights, Decimal(0), Decimal(1))

    def change(draft: Draft) -> list[str]:
        _clear(draft, listener, (WEIGHT_PROPERTIES[name] for name in weights))
        return [triple(listener, WEIGHT_PROPERTIES[name], weights[name]) for name in weights]

    _save(store, listener, change)


def tag(store: Store, listener: IRI, thing: IRI, text: str) -> None:
    def change(draft: Draft) -> list[str]:
        things = Things(draft)
        iri = things.tag(" ".join(text.split())) if len(text) <= MAX_TAG_LENGTH else None
        if iri is None:
            raise UserError(
                f"A tag needs a letter or a digit, and at most {MAX_TAG_LENGTH} characters."
            )
        return [
            *tagging_lines(tagging_iri(draft.base, listener, thing, iri), listener, thing, iri),
            *things.lines(),
        ]

    _save(store, listener, change)


def dismiss(store: Store, listener: IRI, thing: IRI, *, undo: bool = False) -> None:
    """Say "not this" of an artist, a playlist or a track, or take that back."""

    def change(draft: Draft) -> list[str]:
        if not undo:
            return [triple(listener, LN.dismissed, thing)]
        draft.remove(
            each for each in draft.about(listener, LN.dismissed) if str(each.object) == f"<{thing}>"
        )
        return []

    _save(store, listener, change)
