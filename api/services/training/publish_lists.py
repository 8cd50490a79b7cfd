"""Writes lists into a draft as triples: everyone's, or new ones for a few listeners."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from linernotes.kg.extraction.activity import Activity
from linernotes.kg.extraction.aliases import aliases_in
from linernotes.kg.extraction.background import background_among
from linernotes.kg.extraction.changes import Changes
from linernotes.kg.extraction.listen_days import carry_listen_days
from linernotes.kg.extraction.plays import carry_played_tracks
from linernotes.kg.names import Role, roles_of
from linernotes.kg.resolution.quads import Difference
from linernotes.kg.results.model import ListKind, ResultList, list_iri, mix_iri
from linernotes.kg.results.reading import listeners_with
from linernotes.kg.results.writing import facet_lines, list_lines, run_lines
from linernotes.kg.sharing import Sharing
from linernotes.kg.store.disk.draft import Draft, Published
from linernotes.kg.store.reading.facts import Facts
from linernotes.kg.store.reading.lookups import grouped, links_of
from linernotes.ontology.namespaces import FOAF, IRI, LN, PBO
from linernotes.outcomes.runs import require_run
from linernotes.queries.binder import bind
from linernotes.recommender.parallel.threads import Runner
from linernotes.services.mixes.mix_triples import weekly_mixes
from linernotes.services.models.engine_inputs import EngineInputs
from linernotes.services.models.fold_in import described_artists, newcomers_of
from linernotes.services.models.runs import published_length
from linernotes.services.models.settings import settings_of
from linernotes.services.progress import Progress
from linernotes.services.recommending.compute_lists import BLOCK, PERSONAL, Recommender
from linernotes.wording.clauses import Occasion
from linernotes.wording.facets import facet_label
from linernotes.wording.lookups import Lookups
from linernotes.wording.sentences import sentences

_MUSIC = {Role.ARTIST, Role.ALBUM, Role.TRACK}


def _published(activity: Activity, lists: Iterable[ResultList]) -> Iterator[Published]:
    """Yield each list's owner and its lines of N-Triples, with a sentence for each item."""
    facts = activity.facts
    run, lookups = require_run(facts).iri(facts.base), Lookups.of(activity)
    for results in lists:
        owner = results.ranking.listener
        said = sentences(lookups.wording(Occasion(owner)), results.ranking.items)
        lines = list(list_lines(facts.base, run, results, lookups.labels[owner], said))
        for facet in results.facets:
            lines += facet_lines(facts.base, owner, facet, facet_label(facet, lookups.labels))
        yield owner, lines


def _publish(draft: Draft, results: Iterable[Published], progress: Progress) -> None:
    def everything() -> Iterator[Published]:
        yield "", list(run_lines(draft.base, require_run(draft)))
        yield from results
        progress("Publishing")

    draft.publish(everything())


def _private_members_apart(draft: Draft, listeners: Iterable[str]) -> Iterator[Activity]:
    """Yield an activity for each private member alone, then one for all the other listeners.

    That way no private member's data counts for another's lists.
    """
    private, wanted = draft.instances_by_sharing(LN.Member, Sharing.PRIVATE), set(listeners)
    for group in [*([each] for each in sorted(wanted & private)), sorted(wanted - private)]:
        if group:
            yield Activity(draft, group).for_engines()


def _neighbours(activity: Activity, playlists: Collection[str]) -> Iterator[ResultList]:
    count = published_length(require_run(activity.facts))
    return Recommender(EngineInputs(activity, playlists)).neighbours(sorted(playlists), count)


def _with_published_neighbours(inputs: EngineInputs, draft: Draft) -> list[str]:
    """Return the playlists whose neighbours are published: members' and the most popular.

    An album that nobody has rated is not among them, since a library's albums would make more
    triples than all other results. The others' neighbours are computed when their pages are shown.
    """
    model = inputs.playlist_model
    if model is None:
        return []
    activity, playlists = inputs.activity, model.catalogue.playlists
    rated = {rating.item for rating in activity.ratings}
    by_popularity = (playlists[row] for row in model.most_popular)
    popular = [each for each in by_popularity if each in activity.playlists or each in rated]
    members = draft.instances_by_sharing(PBO.Playlist, Sharing.ANONYMOUS, Sharing.PUBLIC)
    return sorted({*popular[: settings_of(require_run(draft)).neighbour_lists], *members})


def publish_everything(
    draft: Draft, activity: Activity, progress: Progress, cluster: Runner | None = None
) -> None:
    """Publish all lists in a draft that has none. `activity` is the whole training data."""
    count, private = (
        published_length(require_run(draft)),
        draft.instances_by_sharing(LN.Member, Sharing.PRIVATE),
    )

    def results() -> Iterator[Published]:
        inputs = EngineInputs(activity.foreground())
        recommender = Recommender(inputs, progress, cluster)
        personal = recommender.personal(count)
        neighbours = recommender.neighbours(_with_published_neighbours(inputs, draft), count)
        yield from _published(activity, chain(personal, neighbours))
        for number, own in enumerate(_private_members_apart(draft, private), start=1):
            progress(f"Recommending to private members: {number:,} of {len(private):,}")
            recommender = Recommender(EngineInputs(own))
            neighbours = recommender.neighbours([playlist for _, playlist in own.owned], count)
            yield from _published(own, chain(recommender.personal(count), neighbours))
        yield from weekly_mixes(draft)

    _publish(draft, results(), progress)


def _offering(facts: Facts, things: Collection[IRI]) -> tuple[set[IRI], set[IRI]]:
    """Return the listeners whose lists hold these things, and the playlists whose neighbours do."""
    rows = (
        list(facts.select_results(bind("results/lists-recommending", item=things)))
        if things
        else []
    )
    return {row[0] for row in rows if row[0]}, {row[1] for row in rows if row[1]}


def _concerned_by(facts: Facts, joined: Collection[IRI]) -> set[IRI]:
    """Return the listeners who play or are offered music that was merged or split.

    An `owl:sameAs` link to a page elsewhere concerns nobody.
    """
    activity = Activity(facts, [])
    aliases = activity.aliases
    roles = roles_of(facts, aliases.every(joined))
    artists = [
        each
        for group in (aliases.every([thing]) for thing in joined)
        if len(group) == 1 or sum(1 for each in group if _MUSIC.intersection(roles[each])) > 1
        for each in group
    ]
    return {listener for listener, _, _ in activity.plays_on(artists)} | _offering(facts, artists)[
        0
    ]


def _describes_an_artist(changes: Changes) -> bool:
    """Tell whether a write may have changed any artist's descriptions, or tagged a new artist."""
    draft, things = changes.draft, changes.redescribed
    model = described_artists(draft) if changes.alters_catalogue else None
    if model is None:
        return False
    if things is None or not changes.mentioned.isdisjoint(newcomers_of(model)):
        return True
    makers = (maker for _, maker in links_of(draft, FOAF.maker, things))
    artists = set(map(aliases_in(draft.for_engines()).of, (*things, *makers)))
    # A new artist who has lost their last description is in a list, but no longer in the model.
    return any(artist in model.artists for artist in artists) or any(_offering(draft, artists))


def _concerned_by_descriptions(changes: Changes) -> set[IRI]:
    """Return the listeners whose lists a newly described artist might enter or leave.

    They are all listeners if there are few, and otherwise the members.
    """
    if not _describes_an_artist(changes):
        return set()
    draft = changes.draft
    listeners = listeners_with(draft, ListKind.ARTISTS)
    return set(listeners if len(listeners) <= BLOCK else filter(draft.member, listeners))


def publish_changes(draft: Draft, difference: Difference) -> None:
    """Replace the published lists that a write has made untrue, or could add to."""
    changes = Changes(draft, difference)
    carry_played_tracks(changes)
    carry_listen_days(changes)
    listeners, playlists = _offering(draft, changes.withdrawn)
    listeners |= changes.listeners | _concerned_by_descriptions(changes)
    if changes.reshared:
        theirs = {playlist for _, playlist in Activity(draft, changes.reshared).owned}
        rows = list(
            draft.select_results(bind("results/lists-mentioning", thing=theirs | changes.reshared))
        )
        listeners.update(row[0] for row in rows if row[0])
        playlists.update(theirs, (row[1] for row in rows if row[1]))
    publish_for(draft, listeners, changes.joined)
    if changes.gone or playlists:
        _publish_neighbours(draft, playlists, changes.gone)


def _publish_neighbours(draft: Draft, playlists: set[IRI], gone: set[IRI]) -> None:
    stale = [list_iri(draft.base, ListKind.NEIGHBOURS, each) for each in playlists | gone]
    made: list[Published] = []
    homes = grouped((draft.member_graph_of(each), each) for each in playlists - gone)
    for own in homes.values():
        makers = {maker for _, maker in links_of(draft, FOAF.maker, own)}
        activity = Activity(draft, makers).for_engines(own)
        made += _published(activity, _neighbours(activity, own))
    draft.amend(stale, made)


def publish_for(draft: Draft, changed: Collection[IRI], joined: Collection[IRI]) -> None:
    """Replace the lists of the `changed` listeners, and of those whom `joined` music concerns."""
    touched = {*changed, *(_concerned_by(draft, joined) if joined else ())}
    wanted = touched - background_among(draft, touched)
    listeners = sorted(roles_of(draft, wanted)) if wanted else []
    made, count = list[Published](), published_length(require_run(draft))
    for activity in _private_members_apart(draft, listeners):
        made += _published(activity, Recommender(EngineInputs(activity)).personal(count))
    stale = [list_iri(draft.base, kind, listener) for listener in touched for kind in PERSONAL]
    stale += [mix_iri(draft.base, listener) for listener in touched]
    draft.amend(stale, [*made, *weekly_mixes(draft, touched)])
