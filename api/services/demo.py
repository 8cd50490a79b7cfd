"""The sample, in a store of its own."""

from platformdirs import user_cache_path

from api.services.ingest import import_records
from api.services.progress import Progress
from api.services.runs import last_run
from api.services.settings import Settings
from api.services.status import sources
from api.services.stores import default_location, open_store
from api.services.train import train
from kg.errors import UserError
from kg.sources.sample import SOURCE, listener_name, sample_records
from kg.store.embedded import Store

LISTENER = listener_name(1)


def build_demo(location: str | None, progress: Progress) -> Store:
    """Simulated listeners must never mix with real ones, so a store in use is refused."""
    store = open_store(location or str(user_cache_path("linernotes") / "demo"), progress)
    in_use = store.location == open_store(default_location()).location
    if store.exists():
        with store.read() as snapshot:
            in_use = SOURCE.name not in [source["name"] for source in sources(snapshot)]
    if in_use:
        raise UserError(
            f"{store.location} is a store of yours, and the demo keeps out of those. "
            "Leave out --store, or name a new folder."
        )
    import_records(store, lambda report: sample_records(), progress)
    with store.read() as snapshot:
        run = last_run(snapshot)
        is_current = run and (run.revision, run.settings) == (
            snapshot.revision,
            Settings().to_json(),
        )
    if not is_current:
        train(store, Settings(), progress)
    return store
