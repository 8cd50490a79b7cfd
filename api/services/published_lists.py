"""Lists into a draft, as triples: everyone's, or a few listeners' in place of their old ones."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from api.services.make_lists import PERSONAL, Lists
from api.services.models import OutdatedModelError, artist_model, playlist_model
from api.services.progress import Progress
from api.services.runs import published_length, require_run
from api.views.clauses import Clauses, Occasion
from api.views.explained_lists import grades_preference, record_labels
from api.views.sentences import Wording
from kg.extraction.activity import Activity
from kg.extraction.ties import Ties
from kg.names import Labels, roles_of
from kg.results.model import ListKind, ResultList, list_iri
from kg.results.reading import listeners_with, read_list
from kg.results.writing import list_lines, run_lines
from kg.store.draft import Draft, Published
from kg.store.facts import Facts
from ontology.namespaces import IRI
from queries.binder import bind
from recommender.threads import Runner


def _published(activity: Activity, lists: Iterable[ResultList]) -> Iterator[Published]:
    facts = activity.facts
    run, labels = require_run(facts).iri(facts.base), Labels(facts, activity.only is None)
    ties, signed, graded = Ties(activity), record_labels(facts), grades_preference(facts)
    makers = {playlist: maker for maker, playlist in activity.owned}
    for results in lists:
        owner = results.ranking.listener
        words = Wording(Clauses(ties, labels, Occasion(owner), graded), labels, signed)
        lines = list(list_lines(facts.base, run, results, labels[owner], words.sentence))
        yield makers.get(owner, "") if results.kind is ListKind.NEIGHBOURS else owner, lines


def _publish(
    draft: Draft, activity: Activity, lists: Iterable[ResultList], progress: Progress
) -> None:
    def everything() -> Iterator[Published]:
        yield "", list(run_lines(draft.base, require_run(draft)))
        yield from _published(activity, lists)
        progress("Publishing")

    draft.publish(everything())


def publish_everything(
    draft: Draft, activity: Activity, progress: Progress, cluster: Runner | None = None
) -> None:
    lists, count = Lists(activity, progress, cluster), published_length(require_run(draft))
    made = chain(lists.artists(count), lists.playlists(count), lists.neighbours(count))
    _publish(draft, activity, made, progress)


def _has_usable_models(facts: Facts) -> bool:
    try:
        artist_model(facts)
        playlist_model(facts)
    except OutdatedModelError:
        return False
    return True


def _carried_over(old: Facts, activity: Activity, listeners: Iterable[str]) -> Iterator[ResultList]:
    """Until the next training, models of another version leave the lists, less what is known."""
    known = {row[:2] for rows in (activity.plays, activity.ratings) for row in rows}
    known.update(row[:2] for rows in (activity.dismissed, activity.dismissed_with) for row in rows)
    for listener in listeners:
        for results in filter(None, (read_list(old, kind, listener) for kind in PERSONAL)):
            items, predictions = (
                tuple(each for each in scored if (listener, each.item) not in known)
                for scored in (results.ranking.items, results.predictions)
            )
            ranking = replace(results.ranking, items=items)
            yield replace(results, ranking=ranking, predictions=predictions)


def publish_again(draft: Draft, previous: Callable[[], Facts | None], progress: Progress) -> None:
    """Everyone's lists from the models that there are."""
    activity = Activity(draft).prefetch()
    if _has_usable_models(draft):
        publish_everything(draft, activity, progress)
    elif old := previous():
        listeners = sorted({each for kind in PERSONAL for each in listeners_with(old, kind)})
        _publish(draft, activity, _carried_over(old, activity, listeners), progress)


def publish_for(draft: Draft, changed: Collection[IRI], joined: Collection[IRI]) -> None:
    """The lists of listeners who have changed, or who play an artist now joined with another."""
    audience = draft.select(bind("lookup/listeners-of-pairs", artist=joined)) if joined else ()
    touched = {*changed, *(listener for (listener,) in audience)}
    listeners = sorted(roles_of(draft, touched))
    activity, made = Activity(draft, listeners), list[ResultList]()
    if listeners and _has_usable_models(draft):
        lists, count = Lists(activity), published_length(require_run(draft))
        made += chain(lists.artists(count), lists.playlists(count))
    elif listeners:
        made += _carried_over(draft, activity, listeners)
    stale = [list_iri(draft.base, kind, listener) for listener in touched for kind in PERSONAL]
    draft.amend(stale, _published(activity, made) if made else ())
