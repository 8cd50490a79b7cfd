"""Folds what came after the training into the saved artist and playlist models.

What follows from descriptions is computed once for each catalogue version. What follows from plays
is looked up for the listeners in hand, so a listen costs no scan of anyone else's.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from linernotes.kg.extraction.activity import Activity
from linernotes.kg.extraction.artist_matrices import Interests
from linernotes.kg.extraction.current_descriptions import current_descriptions
from linernotes.kg.extraction.playlist_matrices import extract_items, new_items
from linernotes.kg.extraction.plays import Play
from linernotes.kg.extraction.tag_meanings import meanings_of
from linernotes.kg.identity import absolute
from linernotes.kg.results.model import Run
from linernotes.kg.store.disk.draft import Draft
from linernotes.kg.store.reading.caching import across_listens, across_tags
from linernotes.kg.store.reading.facts import Facts
from linernotes.kg.store.reading.lookups import grouped, links_of
from linernotes.kg.store.reading.oxigraph import Row
from linernotes.ontology.namespaces import IRI, LN, MO, OWL, PBO, TAGS
from linernotes.outcomes.runs import require_run
from linernotes.recommender.arrays import no_rows
from linernotes.recommender.items.fold_in import (
    has_factors_of,
    with_audiences,
    with_descriptions,
    with_taggings,
)
from linernotes.recommender.items.model import ArtistModel
from linernotes.services.models.private_models import own_artist_model, own_playlist_model
from linernotes.services.models.runs import was_trained_on_catalogue
from linernotes.services.models.saved_models import artist_model, playlist_model

if TYPE_CHECKING:
    from linernotes.recommender.playlists.model import PlaylistModel

MOST_NEW = 500
"""The most new artists of one listener, and the most described ones, whose audience is read."""
MOST_UNTRAINED_LISTENERS = 20
"""The most listeners from those audiences whose factors are solved, if the model has none."""

_DESCRIBING = MO.genre, LN.enrichedIn, OWL.sameAs
_TAGGING = TAGS.taggedResource, LN.tagOf


def is_just_trained(facts: Facts) -> bool:
    """Tell whether the models were fitted on exactly these facts, so that nothing is new."""
    return (
        isinstance(facts, Draft)
        and facts.has_new_models
        and not facts.view.own
        and facts.state.learnt == facts.state.applied
    )


@across_tags
def _with_descriptions(facts: Facts, run: Run) -> ArtistModel | None:
    """Return the artist model with the current descriptions.

    Reading all takes seconds, so it reads only those that have changed, if the store lists them.
    That list does not serve a private member, whose own descriptions no training has seen.
    """
    model = artist_model(facts)
    keys = None if facts.view.own else facts.state.redescribed
    if model is None or keys == []:
        return model
    changed = None if keys is None else [absolute(key, facts.base) for key in keys]
    return with_descriptions(model, current_descriptions(facts, model.artists, changed))


@across_listens
def _with_updates(facts: Facts, run: Run) -> ArtistModel | None:
    """Return the artist model with the current descriptions, and with new artists and tags."""
    trained = artist_model(facts)
    if trained is None or (was_trained_on_catalogue(facts) and not facts.view.own):
        return trained
    model = _with_descriptions(facts if _has_own(facts, _DESCRIBING) else facts.for_engines(), run)
    assert model
    interests = Interests(Activity(facts, []))
    taggings = interests.new_taggings(model.artists, model.newcomers, model.tags)
    if model is trained and not taggings:
        return trained
    meanings = meanings_of(facts, interests.descriptions, model.descriptions)
    return with_taggings(model, taggings, meanings)


def described_artists(facts: Facts) -> ArtistModel | None:
    """Return the artist model with new tags and descriptions folded in, but no new plays."""
    facts = facts.for_engines()
    return (
        artist_model(facts) if is_just_trained(facts) else _with_updates(facts, require_run(facts))
    )


def newcomers_of(model: ArtistModel) -> list[str]:
    """Return the artists that were folded into the model after its training."""
    return model.artists.keys[len(model.artists) - model.newcomers :]


def _has_own(facts: Facts, properties: Iterable[IRI]) -> bool:
    """Tell whether a private member in view has facts with any of these properties."""
    own = facts.private_part()
    return own is not None and any(map(own.has_property, properties))


def artists_for(interests: Interests, asked: Collection[str] = ()) -> ArtistModel | None:
    """Return the artist model with the new artists that these listeners play or ask about."""
    activity = interests.activity
    facts, run = activity.facts, require_run(activity.facts)
    has_own = _has_own(facts, (*_DESCRIBING, *_TAGGING))
    model = _with_updates(facts, run) if has_own else described_artists(facts)
    if model is None and facts.view.own:
        return own_artist_model(activity)
    if model is None or is_just_trained(activity.facts):
        return model
    trained = len(model.artists) - model.newcomers
    rows = model.artists.rows(play[1] for play in interests.plays)
    own = _most_played(
        [interests.plays[at] for at in np.flatnonzero((rows < 0) | (rows >= trained))]
    )
    unknown = [artist for artist in asked if not 0 <= model.artists.rows([artist])[0] < trained]
    plays = activity.plays_on({*newcomers_of(model)[:MOST_NEW], *unknown, *own})
    plays = Activity(activity.facts, {play[0] for play in plays}).without_ignored(plays)
    audiences = grouped((artist, listener) for listener, artist, _ in plays)
    # An artist whom nobody else plays says nothing about the one who does.
    shared = {
        artist for artist in own if any({*audiences[artist]} - {each} for each in own[artist])
    }
    new = (shared - activity.works_among(shared)).union(unknown) if shared else set(unknown)
    plays = [play for play in plays if play[1] in new or play[1] in model.artists]
    if not (new or plays):
        return model
    others = Interests(Activity(activity.facts, _untrained_listeners(model, activity, plays)))
    return with_audiences(
        model, new, plays, others.profiles(model.artists, model.tags, model.listeners)
    )


def _most_played(plays: list[Play]) -> dict[IRI, list[IRI]]:
    """Return the artists that are among some listener's most played, each with those listeners."""
    listeners = defaultdict(list)
    for listener, own in grouped((play[0], play) for play in plays).items():
        least = heapq.nlargest(MOST_NEW, map(itemgetter(2), own))[-1]
        most = sorted((play for play in own if play[2] >= least), key=itemgetter(1))
        for _, artist, _ in sorted(most, key=itemgetter(2), reverse=True)[:MOST_NEW]:
            listeners[artist].append(listener)
    return listeners


def _untrained_listeners(model: ArtistModel, activity: Activity, plays: list[Play]) -> list[IRI]:
    """Return the listeners without factors who play the most of the new artists.

    A single listener who is being served is never among them: their plays must not count twice.
    """
    if model.factorisation is None:
        return []
    counts = Counter(
        listener
        for listener, _, _ in plays
        if [listener] != activity.only and not has_factors_of(model, listener)
    )
    return sorted(counts, key=lambda listener: (-counts[listener], listener))[
        :MOST_UNTRAINED_LISTENERS
    ]


@across_listens
def _joined(facts: Facts, run: Run) -> PlaylistModel | None:
    """Return the playlist model, with things that are now `owl:sameAs` merged."""
    from linernotes.recommender.playlists.fold_in import (
        with_things_joined,  # numba takes 0.3 s to load.
    )

    model = playlist_model(facts)
    return model and with_things_joined(model, Activity(facts, []).aliases.canonical)


@across_listens
def _with_items(
    facts: Facts, run: Run, items: frozenset[str], tracks: frozenset[Row]
) -> PlaylistModel:
    """Return the playlist model with these new playlists and albums folded in.

    `tracks` is only a part of the cache's key, since a listen can add a track to an album.
    """
    from linernotes.recommender.playlists.fold_in import (
        with_playlists,  # numba takes 0.3 s to load.
    )

    model = _joined(facts.for_engines(), run)
    assert model
    return with_playlists(model, extract_items(facts, items))


def playlists_for(activity: Activity, asked: Collection[str] = ()) -> PlaylistModel | None:
    """Return the playlist model with new items that these listeners made, rated or ask about."""
    facts = activity.facts
    model = playlist_model(facts)
    if facts.view.own and (own := own_playlist_model(activity, model)):
        return own
    if model is None or is_just_trained(facts):
        return model
    run, items = require_run(facts), new_items(activity, model.catalogue.playlists, asked)
    if not items:
        return _joined(facts.for_engines(), run)
    return _with_items(facts, run, items, frozenset(links_of(facts, MO.track, items)))


def without_others(model: PlaylistModel, activity: Activity) -> PlaylistModel:
    """Return the model with other members' unshared playlists withheld."""
    hidden = activity.facts.unshared(PBO.Playlist)
    if hidden and (own := activity.facts.view.own):
        known = hidden.intersection(model.catalogue.playlists)
        hidden = {
            each
            for each in known
            if (home := activity.facts.member_graph_of(each)) and home.graph not in own
        }
    rows = model.catalogue.playlists.rows(hidden)
    return model.withholding(rows[rows >= 0], no_rows()) if hidden else model
