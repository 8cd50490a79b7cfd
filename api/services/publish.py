"""Making a change to the facts current, with the results that follow from it."""

from collections.abc import Collection

from api.services.runs import last_run
from api.services.stores import Progress, quiet
from kg.extraction.activity import Activity
from kg.store.interface import Draft

FEW_LISTENERS = 30
"""For more than this many, making every list anew is quicker than replacing theirs."""


def publish_change(
    draft: Draft, listeners: Collection[str] | None, progress: Progress = quiet
) -> None:
    """Refresh these listeners' lists (everyone's for None) from the last run's models.

    So no published list ever offers what its listener has since played, rated or dismissed.
    """
    if not draft.changed:
        return
    if last_run(draft) is None:
        draft.publish(())
        return
    # Imported here: an import into an untrained store needs no NumPy.
    from api.services.make_lists import publish_everything, publish_for
    from api.services.models import OutdatedModelError

    progress("Refreshing recommendations")
    try:
        if listeners is not None and len(listeners) <= FEW_LISTENERS:
            publish_for(draft, listeners)
        else:
            publish_everything(draft, Activity(draft).prefetch(), progress)
    except OutdatedModelError as error:
        progress(str(error))
        draft.new_models()
        draft.publish(())
