"""The explanation browser's pages."""

from collections.abc import Iterable, Iterator
from typing import Any

from flask import Blueprint, render_template, request

from api.services import browse as browsing
from api.services.ask_models import for_fan_of
from api.services.explain import EXPLAINABLE, Verdict, explain
from api.services.models import artist_model
from api.services.runs import last_run
from api.services.status import contents, sources
from api.views.clauses import Occasion
from api.views.explained_lists import Presenter, present
from api.views.list_summaries import summarise
from api.web import figures
from api.web.dataset import some
from api.web.site import snapshot
from kg.errors import AmbiguousError, NotFoundError, NotTrainedError, UserError
from kg.names import Role, find, labels_of, main_role, makers_of, name_index, roles_of
from kg.results.model import ListKind, ResultList
from kg.terms import ANONYMOUS
from ontology.namespaces import FOAF, IRI, MO, PBO
from queries.binder import bind
from recommender.arrays import top

blueprint = Blueprint("pages", __name__)
MAX_LIKED = 20

_PAGES = {
    Role.LISTENER: (browsing.listener, "listener", "Person"),
    Role.ARTIST: (browsing.artist, "artist", "MusicGroup"),
    Role.ALBUM: (browsing.playlist, "playlist", "MusicAlbum"),
    Role.PLAYLIST: (browsing.playlist, "playlist", "MusicPlaylist"),
    Role.TRACK: (browsing.track, "track", "MusicRecording"),
    Role.GENRE: (browsing.genre, "genre", "DefinedTerm"),
    Role.TAG: (browsing.tag, "tag", "DefinedTerm"),
}


def _iris(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from [value] if isinstance(value, IRI) else ()
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _iris(part)


def _render(template: str, **values: Any) -> str:
    """Fetches in one query the labels that the page will ask for one by one."""
    labels_of(snapshot(), _iris(values))
    return render_template(f"{template}.html", **values)


def _viewer() -> IRI | None:
    """The listener on whose behalf a page was reached."""
    name = request.args.get("listener")
    return find(snapshot(), name, [Role.LISTENER]) if name else None


def page_of(iri: IRI) -> str | None:
    """The page made for this kind of thing, if there is one."""
    state = snapshot()
    if iri.startswith(f"{state.base}list/"):
        slots = list(state.select_results(bind("results/slot", slot=[iri])))
        return _why_page(slots[0][0], slots[0][1], explain(state, *slots[0])) if slots else None
    role = main_role(state, iri)
    if role is None:
        return None
    gather, template, schema_type = _PAGES[role]
    values, title = gather(state, iri), labels_of(state, [iri])[iri]
    schema: dict[str, Any] = {"@context": "https://schema.org", **_schema(iri, schema_type)}
    if role in (Role.ALBUM, Role.TRACK):
        schema["byArtist"] = [_schema(maker, "MusicGroup") for maker in values["makers"]]
    if template == "playlist":
        values["credits"] = makers_of(state, values["tracks"])
        labels_of(state, values["tracks"])
        schema["track"] = [_schema(track, "MusicRecording") for track in values["tracks"]]
    return _render(
        template, iri=iri, title=title, role=role, schema=schema, viewer=_viewer(), **values
    )


def _schema(iri: IRI, kind: str) -> dict[str, str]:
    return {"@type": kind, "@id": iri, "name": labels_of(snapshot(), [iri])[iri]}


@blueprint.get("/")
def home() -> str:
    state = snapshot()
    model = artist_model(state)
    popular = [IRI(model.artists[row]) for row in top(model.popularity.shares, 12)] if model else []
    return _render(
        "home",
        contents=contents(state),
        sources=sources(state),
        run=last_run(state),
        popular=popular,
        listeners=some(FOAF.Person),
        playlists=(some(PBO.Playlist)[:6] + some(MO.Record))[:12],
    )


@blueprint.get("/search")
def search() -> str:
    state, text = snapshot(), request.args.get("q", "")[:200]
    found = [IRI(thing) for thing in name_index(state).containing(text, 60)]
    roles = roles_of(state, found)
    groups = {role: [thing for thing in found if roles[thing][:1] == [role]] for role in _PAGES}
    return _render(
        "search",
        text=text,
        groups={role: things for role, things in groups.items() if things},
        credits=makers_of(state, found),
    )


def _liked(names: Iterable[str]) -> tuple[list[IRI], list[str]]:
    """The artists meant, and what went wrong. Of namesakes, the most listened to is meant."""
    state, artists, problems = snapshot(), [], []
    model = artist_model(state)
    for name in [name.strip()[:300] for name in names if name.strip()][:MAX_LIKED]:
        try:
            artists.append(find(state, name, [Role.ARTIST]))
        except AmbiguousError as error:
            known = [each for each in error.candidates if model and each in model.artists]
            shares = {
                each: model.popularity.shares[model.artists.row(each)] for each in known if model
            }
            artists.append(IRI(max(error.candidates, key=lambda each: shares.get(each, 0))))
        except NotFoundError as error:
            problems.append(str(error))
    return list(dict.fromkeys(artists)), problems


@blueprint.get("/like")
def like() -> str:
    liked, problems = _liked(request.args.getlist("artist"))
    results: ResultList | None = None
    try:
        results = for_fan_of(snapshot(), liked, ListKind.ARTISTS, 15) if liked else None
    except NotTrainedError as error:
        problems.append(str(error))
    return _render(
        "like", liked=liked, problems=problems, results=results and summarise(snapshot(), results)
    )


@blueprint.get("/why")
def why() -> str:
    """Both "why this?" and "why not?", for a listener or for a fan of some artists."""
    state, listener = snapshot(), _viewer()
    item = find(state, request.args.get("item", "").strip(), EXPLAINABLE)
    if listener:
        return _why_page(listener, item, explain(state, listener, item))
    liked, _ = _liked(request.args.getlist("artist"))
    if liked:
        ranking = for_fan_of(state, liked, ListKind.ARTISTS, 15).ranking
        for rank, scored in enumerate(ranking.items, start=1):
            if scored.item == item:
                verdict = Verdict(ListKind.ARTISTS, ranking.method, scored, rank, listed=True)
                return _why_page(ANONYMOUS, item, verdict, liked)
    raise UserError("Say whom this is for: open a listener's page and ask from there.")


def _why_page(listener: IRI, item: IRI, verdict: Verdict, liked: Iterable[IRI] = ()) -> str:
    predicted = verdict.prediction[:1] if verdict.prediction else ()
    shown = Presenter(snapshot(), [verdict.scored], Occasion(listener))
    rating = Presenter(snapshot(), predicted, Occasion(listener, predicted="overall"))
    return _render(
        "why",
        listener=None if listener == ANONYMOUS else listener,
        liked=list(liked),
        item=item,
        verdict=verdict,
        shown=shown,
        rating_words=rating.words,
        paths=figures.paths(verdict.scored, shown.words, listener),
        query=verdict.slot and bind("results/explanation", slot=[verdict.slot]),
    )


@blueprint.app_template_global()
def presented(results: ResultList) -> Presenter:
    return present(snapshot(), results)
