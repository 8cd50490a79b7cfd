"""Everyone's taggings, kept beside the models: asking for them is most of an extraction."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from api.services.runs import is_described_as_in
from kg.extraction.activity import Activity
from ontology.namespaces import IRI
from recommender import archive
from recommender.arrays import Indices, Vocabulary

_FILE = "taggings.npz"


@dataclass(frozen=True)
class _Kept:
    iris: Vocabulary
    taggings: Indices
    """A row for each: its listener, its thing and its tag."""
    usual: Mapping[str, str]
    """The things are under these IRIs."""


def keep_taggings(activity: Activity) -> None:
    """`activity` is of all who teach."""
    if cells := list(chain.from_iterable(activity.taggings)):
        iris = Vocabulary(cells)
        kept = _Kept(iris, iris.rows(cells).reshape(-1, 3), activity.aliases.usual)
        archive.save(kept, activity.facts.models / _FILE)


def recall_taggings(activity: Activity, models: Path) -> None:
    """Give it those of the run that made these models, if no tagging can have changed since."""
    if not ((models / _FILE).exists() and is_described_as_in(models, activity.facts)):
        return
    kept = archive.load(_Kept, models / _FILE)
    if kept.usual == activity.aliases.usual:
        iris = list(map(IRI, kept.iris))
        listeners, things, tags = (map(iris.__getitem__, row) for row in kept.taggings.T.tolist())
        activity.taggings = set(zip(listeners, things, tags, strict=True))
