"""Numbers and an import's options, from the text of a form or a command line."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Literal

from kg.errors import UserError
from kg.formats.numbers import decimal
from kg.formats.records import Ref
from kg.formats.report import ImportOptions
from recommender.ratings import ATTRIBUTES


def attribute_values(fields: Mapping[str, str]) -> dict[str, Decimal]:
    """The number for each attribute of a rating whose field is not blank."""
    found = {}
    for name in ATTRIBUTES:
        try:
            value = decimal(fields.get(name, "").strip() or "-")
        except ValueError:
            raise UserError(f'"{name}" is not a number.') from None
        if value is not None:
            found[name] = value
    return found


def _scale(text: str) -> tuple[Decimal, Decimal]:
    ends = re.fullmatch(r"(-?\d{1,9}(?:\.\d{1,9})?):(-?\d{1,9}(?:\.\d{1,9})?)", text)
    if not ends or Decimal(ends[1]) >= Decimal(ends[2]):
        raise UserError(f'--scale takes MIN:MAX, such as 0:10, not "{text}".')
    return Decimal(ends[1]), Decimal(ends[2])


def import_options(
    user: str,
    source: str,
    columns: Mapping[str, str],
    scale: str,
    dates: Literal["dmy", "mdy"] | None,
    encoding: str,
    *,
    dry_run: bool,
) -> ImportOptions:
    """Empty text stands for an option that was not given."""
    return ImportOptions(
        user=Ref(user.strip()) if user.strip() else None,
        source=source,
        columns=columns,
        scale=_scale(scale) if scale else None,
        dates=dates,
        dry_run=dry_run,
        encoding=encoding,
    )
