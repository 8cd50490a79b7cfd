"""The terms of artists' scores as reasons, and the groups that the graph offers for them."""

from collections.abc import Iterator

import numpy as np

from recommender.arrays import Floats, Indices
from recommender.datasets import Profiles
from recommender.explanation import Reason, ReasonKind
from recommender.grouping import LAST_RESORT, Account, Groups, all_of, rarity_among, sharing
from recommender.items.model import ArtistModel
from recommender.items.scorer import Scorer
from recommender.sparse import entries

SHARED_KEPT = 3
"""The most tags and descriptions that a reason names."""

_GROUPS = {ReasonKind.USED_TAG: ReasonKind.USED_TAGS, ReasonKind.FRIEND: ReasonKind.FRIENDS}


def account(
    model: ArtistModel, scorer: Scorer, profiles: Profiles, row: int, scores: Floats, items: Indices
) -> Account:
    """Of some artists, given the scores of all for one listener."""
    runs = scorer.terms(profiles, row, items)
    terms = np.hstack([run.contributions for run in runs])
    evidence = np.hstack([np.broadcast_to(run.evidence, run.contributions.shape) for run in runs])
    kinds = [run.kind for run in runs]
    run_of = np.repeat(np.arange(len(runs)), [run.contributions.shape[1] for run in runs])
    is_played = np.array([kind is ReasonKind.PLAYED_ARTIST for kind in kinds])[run_of]
    names = {ReasonKind.USED_TAG: model.tags, ReasonKind.FRIEND: model.listeners}
    keys = [names.get(kind, model.artists).keys for kind in kinds]

    def naming(rows: Indices, columns: Indices) -> Iterator[Reason]:
        sources, values = evidence[rows, columns], terms[rows, columns]
        linked = is_played[columns] & (values > 0)
        shared = iter(_shared(model, items[rows[linked]], sources[linked]))
        details = run_of[columns], sources, values, linked
        for run, source, value, has_link in zip(*(each.tolist() for each in details), strict=True):
            context = next(shared) if has_link else ()
            yield Reason(kinds[run], keys[run][source], value, shared=context)

    def groups() -> list[Groups]:
        offered: list[Groups] = []
        listener = profiles.listeners[row]
        for at, run in enumerate(runs):
            columns = np.flatnonzero(run_of == at)
            if run.kind is ReasonKind.PLAYED_ARTIST:
                offered += _alike(model, items, run.evidence, columns)
                offered += _last_resorts(model, listener, items, run.evidence, columns)
            elif run.kind in _GROUPS:
                offered.append(all_of(_GROUPS[run.kind], columns, len(items), listener))
        return offered

    named = [model.artists[item] for item in items.tolist()]
    return Account(named, scores[items], terms, naming, groups)


def _alike(
    model: ArtistModel, items: Indices, played: Indices, columns: Indices
) -> Iterator[Groups]:
    """The played artists under each telling tag and description of the items."""
    size = len(model.artists)
    if len(model.descriptions):
        rows, described, rarity = model.salient_descriptions.entries(items)
        who, theirs, _ = model.salient_descriptions.entries(played)
        # A description's weight there is its inverse frequency.
        holders = np.rint((size + 1) / np.exp(rarity)).astype(np.int64)
        yield sharing(
            ReasonKind.DESCRIBED_ARTISTS,
            model.descriptions.keys,
            len(items),
            (rows, described, rarity_among(size, holders)),
            (columns[who], theirs),
        )
    if len(model.tags):
        rows, tags, _ = model.salient.entries(items)
        who, theirs, _ = entries(model.artist_tags, played)
        yield sharing(
            ReasonKind.TAGGED_ARTISTS,
            model.tags.keys,
            len(items),
            (rows, tags, rarity_among(size, model.tag_holders[tags])),
            (columns[who], theirs),
        )


def _last_resorts(
    model: ArtistModel, listener: str, items: Indices, played: Indices, columns: Indices
) -> Iterator[Groups]:
    """Most artists of a long history have no tag or description to be grouped by."""
    if model.friends:
        both, others = model.friends.play_both(items, played, model.listeners.rows([listener])[0])
        rows, who = np.nonzero((both > 0) & (both >= others / 2))
        rarity, kind = np.full((len(items), 1), LAST_RESORT), ReasonKind.CO_PLAYED_ARTISTS
        yield Groups(kind, None, rarity, np.zeros_like(rows), columns[who], rows)
    if len(model.tags) or len(model.descriptions):
        is_described = (model.salient_descriptions.columns[played, :1] >= 0).any(axis=1)
        starts = model.artist_tags.indptr
        bare = columns[(starts[played] == starts[played + 1]) & ~is_described]
        yield all_of(ReasonKind.UNDESCRIBED_ARTISTS, bare, len(items), listener, LAST_RESORT)


def _shared(model: ArtistModel, first: Indices, second: Indices) -> list[tuple[str, ...]]:
    """The keys of the most telling descriptions and tags that each pair of artists shares."""
    stated = model.salient_descriptions.shared(first, second).tolist()
    tagged = model.salient.shared(first, second).tolist()
    description_keys, tag_keys = model.descriptions.keys, model.tags.keys
    return [
        (
            *[description_keys[each] for each in descriptions if each >= 0],
            *[tag_keys[each] for each in tags if each >= 0],
        )[:SHARED_KEPT]
        for descriptions, tags in zip(stated, tagged, strict=True)
    ]
