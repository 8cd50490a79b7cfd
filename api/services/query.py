"""Queries that a user gives: as text, as a file, or by the name of an example."""

import os
from collections.abc import Mapping
from pathlib import Path

from kg.errors import UserError
from queries.binder import bind, examples, parameters


def query_text(given: str, values: Mapping[str, str]) -> str:
    if given in examples():
        name = f"examples/{given}"
        if unknown := values.keys() - parameters(name):
            takes = ", ".join(sorted(parameters(name))) or "none"
            raise UserError(f'{given} has no parameter "{min(unknown)}". It takes: {takes}.')
        return bind(name, **{key: [value] for key, value in values.items()})
    if values:
        raise UserError("--set is for the named examples. List them with `linernotes query`.")
    if os.path.isfile(given):  # noqa: PTH113 - Path.is_file raises for text too long to be a path
        return Path(given).read_text("utf-8-sig")
    if "{" not in given and len(given.split()) < 2:
        raise UserError(
            f'"{given}" is no query, file or example. The examples: {", ".join(examples())}.'
        )
    return given
