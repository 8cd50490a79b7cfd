"""Facts in, models and explained recommendations out."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from api.services.make_lists import publish_everything
from api.services.models import save_models
from api.services.runs import last_run
from api.services.settings import Settings, override
from api.services.stores import Progress, quiet
from kg.errors import UserError
from kg.extraction.activity import Activity
from kg.extraction.listening import Interests
from kg.extraction.playlists import extract_catalogue, extract_tastes
from kg.results.model import Run
from kg.store.interface import Draft, Store
from recommender.items import model as artists
from recommender.playlists import model as playlists
from recommender.threads import Runner


class NothingToLearnError(UserError):
    """The facts hold nothing that an engine could be fitted on."""


@dataclass(frozen=True)
class Trained:
    run: Run
    iri: str
    sizes: dict[str, int]


def train(
    store: Store, settings: Settings, progress: Progress = quiet, cluster: Runner | None = None
) -> Trained:
    """Fit the engines on the current facts and publish their recommendations."""
    store.require()
    with store.write("a training") as draft:
        return train_draft(draft, settings, progress, cluster)


def train_draft(
    draft: Draft, settings: Settings, progress: Progress, cluster: Runner | None = None
) -> Trained:
    started = datetime.now(UTC)
    progress("Reading the graph")
    activity = Activity(draft).prefetch()
    listening, catalogue = Interests(activity).listening(), extract_catalogue(activity)
    if not listening.artists and not catalogue:
        raise NothingToLearnError(
            "The store has no plays, tags, playlists or albums to learn from. "
            "Import some, or run `linernotes fetch hetrec`."
        )
    listeners, artist_model, playlist_model = set(listening.profiles.listeners), None, None
    if listening.artists:
        step, total = f"Fitting {settings.artists.engine}", settings.artists.iterations
        progress(step)
        artist_model = artists.fit(
            listening,
            settings.artists,
            settings.seed,
            lambda iteration: progress(f"{step}: iteration {iteration} of {total}"),
            cluster,
        )
    if catalogue:
        progress("Comparing playlists")
        tastes = extract_tastes(activity, catalogue)
        playlist_model = playlists.fit(catalogue, tastes, settings.playlists, cluster)
        listeners.update(tastes.listeners)
    run = Run(started, datetime.now(UTC), draft.revision, settings.seed, settings.to_json())
    save_models(draft.new_models(), run, artist_model, playlist_model)
    publish_everything(draft, activity, progress, cluster)
    sizes = {
        "listeners": len(listeners),
        "artists": len(listening.artists),
        "tags": len(listening.tags),
        "playlists and albums": len(catalogue.playlists) if catalogue else 0,
    }
    return Trained(run, run.iri(draft.base), sizes)


def train_again(draft: Draft, progress: Progress) -> None:
    """Publish with no old model or result: trained with the last run's settings, if any."""
    run = last_run(draft)
    with suppress(NothingToLearnError):
        if run:
            train_draft(draft, override(Settings(), json.loads(run.settings)), progress)
            return
    draft.new_models()
    draft.publish(())
