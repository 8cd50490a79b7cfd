"""Models for one private member, where the shared ones have nothing to fold them into.

They are fitted on what teaches and on that member's own data, and are kept only in memory.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from api.services.runs import require_run
from api.services.settings import settings_of
from kg.extraction.activity import Activity
from kg.extraction.listening import Interests
from kg.extraction.playlists import extract_catalogue, extract_tastes
from kg.results.model import Run
from kg.store.facts import Facts
from kg.store.lookups import while_described
from ontology.namespaces import PBO
from recommender.items import model as artists

if TYPE_CHECKING:
    from recommender.playlists.model import PlaylistModel

MOST_PLAYLISTS = 5000
"""Comparing more for each member would hold up their listens."""


def own_artist_model(activity: Activity) -> artists.ArtistModel | None:
    """Where nobody shares a play or a tag, and no artist is described."""
    listening, settings = Interests(activity).listening(), settings_of(require_run(activity.facts))
    if not listening.artists:
        return None
    return artists.fit(listening, settings.artists, settings.seed, lambda _: None)


@while_described
def _fitted(
    facts: Facts, run: Run, listeners: tuple[str, ...], works: object
) -> PlaylistModel | None:
    """`works` tells two states apart, since a rating describes nothing."""
    from recommender.playlists import model as playlists  # numba takes 0.3 s to load.

    catalogue = extract_catalogue(Activity(facts))
    if catalogue is None:
        return None
    tastes = extract_tastes(Activity(facts, listeners), catalogue)
    return playlists.fit(catalogue, tastes, settings_of(run).playlists)


def own_playlist_model(activity: Activity, shared: PlaylistModel | None) -> PlaylistModel | None:
    """Where nobody shares a playlist or an album, or the member rates and nobody else does."""
    if shared and (shared.baselines or len(shared.catalogue.playlists) > MOST_PLAYLISTS):
        return None
    if shared and not activity.ratings:
        return None
    works = activity.ratings, activity.facts.unshared(PBO.Playlist)
    if not any(works):
        return None
    return _fitted(activity.facts, require_run(activity.facts), tuple(activity.only or ()), works)
