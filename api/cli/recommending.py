"""Commands that train the engines and ask them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from api.cli import options
from api.cli.terminal import say, say_json, showing_progress, tell
from kg.errors import UserError

if TYPE_CHECKING:
    from kg.results.model import ResultList
    from kg.store.snapshot import Snapshot


def train(
    engine: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The artist engine: blend, wtmf, tmf, mf or popularity."),
    ] = None,
    preset: Annotated[
        Literal["default", "paper"], typer.Option(help="`paper` is each method as published.")
    ] = "default",
    configs: options.Configs = None,
    scheduler: options.Scheduler = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Fit the engines and publish everyone's recommendations."""
    from api.services import train as training
    from api.services.cluster import connected
    from api.services.settings import PLAYLISTS, choose_settings, read_tuned
    from api.services.stores import open_store

    tuned = read_tuned(open_store(store), preset)
    settings = choose_settings(preset, engine, configs or (), tuned)
    if used := [name for name in (settings.artists.engine, PLAYLISTS) if name in tuned]:
        tell(f"Using the tuned settings for {' and '.join(used)}. `tune --reset` forgets them.")
    with showing_progress() as progress, connected(scheduler) as cluster:
        trained = training.train(open_store(store, progress), settings, progress, cluster)
    if as_json:
        say_json({"run": trained.iri, "engine": settings.artists.engine, "sizes": trained.sizes})
    else:
        sizes = ", ".join(f"{count:,} {what}" for what, count in trained.sizes.items() if count)
        say(f"Trained on {sizes}. Next: linernotes recommend USER, or linernotes serve.")


def _print_item(item: dict[str, Any], head: str) -> None:
    say(head, *(f"      {each['contribution']:+8.3f}  {each['text']}" for each in item["reasons"]))
    if abs(item["remainder"]) >= 0.0005:
        say(f"      {item['remainder']:+8.3f}  all smaller terms together")


def _name(item: dict[str, Any]) -> str:
    return f"{item['label']}, by {item['by']}" if item["by"] else str(item["label"])


def print_list(snapshot: Snapshot, results: ResultList, as_json: bool, title: str = "") -> None:
    """A title marks a list that starts from artists or a playlist instead of a listener."""
    from api.views.explained_lists import list_json, simulation_notice
    from api.views.scales import predicted_text
    from kg.results.model import METHODS
    from kg.results.writing import list_title

    shown = list_json(snapshot, results, personal=not title)
    if as_json:
        say_json(shown)
        return
    title = title or list_title(results.kind, shown["user"]["label"])
    say(f"{title}, by {METHODS[shown['method']]}", *filter(None, [simulation_notice(snapshot)]), "")
    for item in shown["items"]:
        rating = ""
        if "predicted_rating" in item:
            rating = f", predicted rating {predicted_text(item['predicted_rating'], item['scale'])}"
        _print_item(item, f"{item['rank']:>3}. {_name(item)}  (score {item['score']:.3f}{rating})")
    say(*filter(None, [shown["advice"]]))
    measures = {
        "af": "AF {:.2f}",
        "af_gain": "{:+.0%} on the playlists drawn from",
        "mgr": "MGR {:.0%}",
    }
    if fit := [text.format(shown[name]) for name, text in measures.items() if name in shown]:
        say("", f"Genre fit: {', '.join(fit)}")


def recommend(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[USER | NAME...]", help="A listener, or with --like, artists."),
    ] = None,
    everyone: Annotated[bool, typer.Option("--all", help="For every listener.")] = False,
    like: Annotated[
        bool, typer.Option("--like", help="For someone who likes these artists.")
    ] = False,
    rediscover: Annotated[
        bool, typer.Option("--rediscover", help="Old favourites, not played lately.")
    ] = False,
    kind: Annotated[
        Literal["artists", "playlists"], typer.Option(help="What to recommend.")
    ] = "artists",
    count: options.Count = 15,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Recommend artists or playlists, each with its reasons."""
    from api.services.recommend import list_for, lists_for_all
    from api.services.stores import open_store
    from api.views.sentences import listed
    from kg.names import Role, find
    from kg.results.model import ListKind

    names = names or []
    if everyone == bool(names) or (like and everyone) or (len(names) > 1 and not like):
        raise UserError(
            "Give one USER (in quotes if it has spaces), or --all, or --like and artists."
        )
    if rediscover and (like or everyone or kind != "artists"):
        raise UserError("--rediscover is for one USER's artists. Leave out the other options.")
    with open_store(store, tell).read() as snapshot:
        if rediscover:
            from api.services.rediscover import old_favourites

            listener = find(snapshot, names[0], [Role.LISTENER])
            print_list(snapshot, old_favourites(snapshot, listener, count), as_json)
        elif like:
            from api.services.ask_models import for_fan_of

            artists = [find(snapshot, name, [Role.ARTIST]) for name in names]
            results = for_fan_of(snapshot, artists, ListKind(kind), count)
            print_list(
                snapshot, results, as_json, f"{kind.capitalize()} for a fan of {listed(names)}"
            )
        elif everyone:
            for results in lists_for_all(snapshot, ListKind(kind), count):
                print_list(snapshot, results, as_json)
        else:
            listener = find(snapshot, names[0], [Role.LISTENER])
            print_list(snapshot, list_for(snapshot, ListKind(kind), listener, count), as_json)


def predict(
    user: Annotated[str, typer.Argument(metavar="USER")],
    playlist: Annotated[str, typer.Argument(metavar="PLAYLIST", help="A playlist or an album.")],
    attribute: Annotated[
        Literal["overall", "lyrics", "rhythm", "tunes", "performance"],
        typer.Option(help="What the rating is of."),
    ] = "overall",
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Predict a listener's rating, and say why it is high or low."""
    from api.services.ask_models import predict_rating
    from api.services.stores import open_store
    from api.views.explained_lists import prediction_json, simulation_notice
    from kg.names import PLAYLISTS, Role, find

    with open_store(store, tell).read() as snapshot:
        listener, item = find(snapshot, user, [Role.LISTENER]), find(snapshot, playlist, PLAYLISTS)
        scored, (low, high) = predict_rating(snapshot, listener, item, attribute)
        shown = prediction_json(snapshot, listener, scored, attribute, (low, high))
        if as_json:
            say_json(shown)
            return
        rating = f"{attribute} {scored.score:.2f}, on a scale from {low:g} to {high:g}"
        _print_item(shown, f"{shown['user']['label']} would rate {_name(shown)}: {rating}")
        if shown["rated"] is not None:
            say(f"They gave it {shown['rated_text']}. The prediction is not copied from that.")
        say(*filter(None, [simulation_notice(snapshot)]))


def compose(
    user: Annotated[str | None, typer.Argument(metavar="[USER]")] = None,
    like: Annotated[
        str | None, typer.Option(metavar="PLAYLIST", help="Continue this playlist.")
    ] = None,
    count: options.Count = 15,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write .m3u8, .xspf, .jspf or .csv."),
    ] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Compose a playlist from the tracks of recommended ones."""
    from api.services.recommend import composition
    from api.services.stores import open_store
    from api.views.playlist_files import format_of, playlist_file
    from kg.files import replacing
    from kg.names import PLAYLISTS, Role, find

    format = format_of(output.name) if output else ""
    with open_store(store, tell).read() as snapshot:
        listener = find(snapshot, user, [Role.LISTENER]) if user else None
        playlist = find(snapshot, like, PLAYLISTS) if like else None
        results, title = composition(snapshot, listener, playlist, count)
        if output:
            with replacing(output) as file:
                file.write(playlist_file(snapshot, results, title, format))
            tell(f"Wrote {len(results.ranking.items)} tracks to {output}")
        print_list(snapshot, results, as_json, "" if listener else title)
