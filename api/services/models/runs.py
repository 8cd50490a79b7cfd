"""Saves the record of a training beside its models, and answers questions about the last one."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

from linernotes.kg.results.model import Run
from linernotes.kg.store.embedded import Store
from linernotes.kg.store.folder import RUN_FILE
from linernotes.kg.store.reading.facts import Facts

_DESCRIBED = "described"


def save_run(run: Run, folder: Path) -> None:
    (folder / RUN_FILE).write_text(json.dumps(asdict(run), default=str), encoding="utf-8")


def note_descriptions(facts: Facts) -> None:
    """Record the version of the catalogue that the models have just been trained on."""
    (facts.models / _DESCRIBED).write_text(facts.catalogue_version, encoding="utf-8")


def was_trained_on_catalogue(facts: Facts) -> bool:
    """Tell whether the last training read the current version of the catalogue."""
    file = facts.models / _DESCRIBED
    return file.exists() and file.read_text(encoding="utf-8") == facts.catalogue_version


def has_run(models: Path) -> bool:
    return (models / RUN_FILE).exists()


def is_trained(store: Store) -> bool:
    with store.read_at_once() as snapshot:
        return has_run(snapshot.models)


def report_engine_failure(consequence: str, error: Exception) -> None:
    """Log that an engine failed in a write which goes on without it."""
    logging.getLogger(__name__).error(
        "The recommender failed (%s: %s). The facts are saved all the same, but %s until "
        "`linernotes train` has run.",
        type(error).__name__,
        error,
        consequence,
    )


def published_length(run: Run) -> int:
    """Return how many items each of a run's published lists has."""
    return int(json.loads(run.settings)["length"])
