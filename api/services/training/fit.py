"""Fit the engines on a draft of the store, and add their models and lists to it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import NamedTuple

from linernotes.kg.errors import UserError
from linernotes.kg.extraction.activity import Activity
from linernotes.kg.extraction.artist_matrices import Interests
from linernotes.kg.extraction.background import background_plays
from linernotes.kg.extraction.playlist_matrices import extract_catalogue, extract_tastes
from linernotes.kg.extraction.track_matrices import TrackInterests
from linernotes.kg.memory import return_free_memory
from linernotes.kg.names.index_file import name_index
from linernotes.kg.remedies import Message, RunCommand
from linernotes.kg.results.model import Run
from linernotes.kg.sharing import Sharing
from linernotes.kg.store.disk.draft import Draft
from linernotes.kg.store.disk.writer import Write
from linernotes.ontology.namespaces import CO, LN, OLO, REV, TAGS
from linernotes.outcomes.runs import Trained, last_run
from linernotes.recommender.datasets import Catalogue, Listening, Tastes
from linernotes.recommender.items import model as artists
from linernotes.recommender.items.track_model import fit_tracks
from linernotes.recommender.parallel.threads import Runner
from linernotes.recommender.playlists import model as playlists
from linernotes.recommender.songs.track_listening import TrackListening
from linernotes.services.models.runs import note_descriptions, report_engine_failure
from linernotes.services.models.saved_models import Models, save_models
from linernotes.services.models.settings import Settings, settings_of
from linernotes.services.progress import Progress
from linernotes.services.training.publish_lists import publish_everything

_PRIVATE_DATA = CO.object, TAGS.taggedBy, LN.tagUsedBy, REV.reviewer, OLO.slot
"""The properties that show a private member has data, though none of it is training data."""


class NothingToLearnError(UserError):
    """The facts hold nothing that an engine could be fitted on."""


def read_and_index(activity: Activity) -> None:
    """Read the training data on other threads, while this one builds the name index."""
    with ThreadPoolExecutor(1) as beside:
        read = beside.submit(activity.prefetch)
        name_index(activity.facts)
        background_plays(activity.facts)
        read.result()


class _TrainingData(NamedTuple):
    """The engines' matrices. Those of tracks or of playlists are None if the store has none."""

    artists: Listening
    tracks: TrackListening | None
    playlists: tuple[Catalogue, Tastes] | None

    def sizes(self) -> dict[str, int]:
        listeners, playlists = set(self.artists.profiles.listeners), 0
        if self.playlists:
            catalogue, tastes = self.playlists
            listeners, playlists = listeners.union(tastes.listeners), len(catalogue.playlists)
        return {
            "listeners": len(listeners),
            "artists": len(self.artists.artists),
            "tags": len(self.artists.tags),
            "songs": len(self.tracks.song_index.songs) if self.tracks else 0,
            "playlists and albums": playlists,
        }


def _extract(activity: Activity) -> _TrainingData:
    interests = Interests(activity)
    listening, tracks = interests.listening(), TrackInterests(interests)
    catalogue, song_index = extract_catalogue(activity, interests.descriptions), tracks.song_index()
    return _TrainingData(
        listening,
        tracks.listening(song_index, listening.profiles) if song_index.songs else None,
        (catalogue, extract_tastes(activity, catalogue)) if catalogue else None,
    )


def _fit_engines(
    data: _TrainingData, settings: Settings, progress: Progress, cluster: Runner | None
) -> Models:
    artist_model = track_model = playlist_model = None
    if data.artists.artists:
        step = f"Fitting {settings.artists.engine}"
        told = _iterations(step, settings.artists.iterations, progress)
        artist_model = artists.fit(data.artists, settings.artists, settings.seed, told, cluster)
    if data.tracks:
        told = _iterations("Fitting tracks", settings.tracks.iterations, progress)
        track_model = fit_tracks(data.tracks, settings.tracks, settings.seed, told, cluster)
    if data.playlists:
        progress("Comparing playlists")
        playlist_model = playlists.fit(*data.playlists, settings.playlists, cluster)
    return Models(artist_model, track_model, playlist_model)


def train_draft(
    draft: Draft,
    read: Callable[[Activity], object],
    settings: Settings,
    progress: Progress,
    cluster: Runner | None = None,
) -> Trained:
    """Fit every engine that has data, and add the models and everyone's lists to the draft."""
    started, folder = datetime.now(UTC), draft.new_models()
    activity = Activity(draft.for_engines())
    read(activity)
    private = draft.instances_by_sharing(LN.Member, Sharing.PRIVATE)
    data = _extract(activity)
    return_free_memory()
    has_private_data = private and any(map(draft.has_property, _PRIVATE_DATA))
    if not (data.artists.artists or data.playlists or has_private_data):
        raise NothingToLearnError(
            Message(
                "The store has no plays, tags, playlists or albums to learn from. Import some, or ",
                RunCommand("fetch hetrec"),
                ".",
            )
        )
    models, sizes = _fit_engines(data, settings, progress, cluster), data.sizes()
    weights = models.artists.property_weights if models.artists else {}
    run = Run(
        started, datetime.now(UTC), draft.revision, settings.seed, settings.to_json(), weights
    )
    save_models(folder, run, models)
    note_descriptions(draft)
    del data, models  # The lists are made from the saved models, as all later ones are.
    publish_everything(draft, activity, progress, cluster)
    return Trained(run, run.iri(draft.base), sizes, len(private))


def _iterations(step: str, total: int, progress: Progress) -> Callable[[int], None]:
    progress(step)
    return lambda iteration: progress(f"{step}: iteration {iteration} of {total}")


def train_again(write: Write, progress: Progress) -> None:
    """Commit the write with no old model or list, and with new ones if the store was trained.

    It uses the last run's settings. If the training fails, the store is left untrained.
    """
    draft = write.fresh_draft()
    run = last_run(draft)
    draft.new_models()
    try:
        if run:
            progress("Training again")
            # The index of a ledger that is in use can only take in what has been committed.
            read = read_and_index if write.has_new_ledger else Activity.prefetch
            train_draft(draft, read, settings_of(run), progress)
    except NothingToLearnError:
        pass
    except Exception as error:
        report_engine_failure("there are no recommendations", error)
        draft = write.fresh_draft()
        draft.new_models()
    write.commit(draft)
