"""Published lists as lines of JSON, which are read thirty times as fast as their triples.

A list of artists comes with the artists that its listener plays, which its words rest on.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from kg.results.model import ListKind, ResultList, list_iri
from kg.store.draft import Draft
from kg.store.list_copies import ListCopies
from kg.store.snapshot import Snapshot
from kg.terms import THROUGH_PROPERTIES
from ontology.namespaces import IRI
from recommender.explanation import Ranking, Reason, ReasonKind, Scored

_KINDS = {kind.value: kind for kind in ReasonKind}
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def _plain(scored: Scored) -> tuple[Any, ...]:
    reasons = [
        (each.kind, each.evidence, each.contribution, each.through, each.shared, each.count)
        for each in scored.reasons
    ]
    return scored.item, scored.score, scored.remainder, reasons


def _in_order(through: Mapping[str, float]) -> Mapping[str, float]:
    return {name: through[name] for name in THROUGH_PROPERTIES if name in through}


def _scored(item: str, score: float, remainder: float, plain: list[Any]) -> Scored:
    reasons = [
        Reason(_KINDS[kind], evidence, size, through and _in_order(through), tuple(shared), count)
        for kind, evidence, size, through, shared, count in plain
    ]
    return Scored(IRI(item), score, remainder, tuple(reasons))


def copied(
    draft: Draft, plays: Mapping[str, set[str]], lists: Iterable[ResultList]
) -> Iterator[ResultList]:
    """The same lists, each written to the draft's file on its way."""
    with draft.list_copies.writing() as write:
        for results in lists:
            ranking, owner = results.ranking, results.ranking.listener
            played = sorted(plays[owner]) if results.kind is ListKind.ARTISTS else []
            items, predictions = (
                list(map(_plain, own)) for own in (ranking.items, results.predictions)
            )
            plain = ranking.method, items, predictions, results.measures, results.scale
            write(list_iri(draft.base, results.kind, owner), f"{_dumps(played)}\t{_dumps(plain)}")
            yield results


def _copies(snapshot: Snapshot) -> ListCopies | None:
    folder = snapshot.folder
    return snapshot.once("list copies", lambda: ListCopies(folder)) if folder else None


def _line(snapshot: Snapshot, kind: ListKind, owner: str) -> bytes | None:
    copies = _copies(snapshot)
    return copies.line(list_iri(snapshot.base, kind, owner)) if copies else None


def read_copy(snapshot: Snapshot, kind: ListKind, owner: str) -> ResultList | None:
    """For the operator alone: it takes no account of the view."""
    line = _line(snapshot, kind, owner)
    if line is None:
        return None
    method, items, predictions, measures, scale = json.loads(line.partition(b"\t")[2])
    ranking = Ranking(owner, method, tuple(_scored(*each) for each in items))
    predicted = tuple(_scored(*each) for each in predictions)
    return ResultList(kind, ranking, predicted, measures, scale and tuple(scale))


def has_copies(snapshot: Snapshot) -> bool:
    return bool(_copies(snapshot))


def played_in_copy(snapshot: Snapshot, listener: str) -> set[str] | None:
    line = _line(snapshot, ListKind.ARTISTS, listener)
    return None if line is None else set(json.loads(line.partition(b"\t")[0]))
