"""Shows a mix as a result, as terminal lines, and as the content of a playlist file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from linernotes.kg.identity import absolute
from linernotes.kg.remedies import Message, RunCommand, joined
from linernotes.kg.results.model import FALLBACKS, ListKind, ResultList
from linernotes.kg.store.reading.facts import Facts
from linernotes.outcomes.mixes import Mix, Playable
from linernotes.recommender.mixes.styles import Part
from linernotes.views.lists.explained_lists import Presenter, present, warning_of_unknown
from linernotes.views.lists.playlist_files import Listing
from linernotes.views.results import MixItem, MixResult, WorthGetting, item_name
from linernotes.wording.lookups import Lookups
from linernotes.wording.mixes import mix_sentences
from linernotes.wording.plurals import counted
from linernotes.wording.simulation import simulation_notice

PARTS = {
    Part.NEW: "new to you",
    Part.LONG_UNHEARD: "long unheard",
    Part.FAVOURITE: "a favourite",
    Part.FAMILIAR: "familiar",
}
_RULES = {
    Part.NEW: "New songs are drawn by lot: the higher the score, the likelier.",
    Part.LONG_UNHEARD: "Songs that you once liked are drawn by lot: the more you played them, "
    "and the longer ago, the likelier.",
    Part.FAVOURITE: "Favourites are drawn by lot: the more you play them, the likelier.",
    Part.FAMILIAR: "Songs that you merely know fill the mix when the others run short.",
}
_RADIO_RULE = (
    "Songs are drawn by lot from those that are near the music that the mix starts from: "
    "the nearer, and the higher the score for a fan of that music, the likelier."
)
_STYLE_CONDITIONS = {
    "mix": "",
    "discover": " that you have never played",
    "favourites": " that you played more than once, rated well or put in a playlist",
    "rediscover": " that you once liked and last played, by a dated listen, over 90 days ago",
}


def _as_list(mix: Mix) -> ResultList:
    return ResultList(ListKind.TRACKS, mix.drawn.tracks)


def sentences_of(mix: Mix, presenter: Presenter) -> dict[str, str]:
    """Return the sentence for each track of the mix, by IRI."""
    said = mix_sentences(mix, list(presenter.sentences.values()))
    return dict(zip(presenter.sentences, said, strict=True))


def last_week_text(mix: Mix) -> str | None:
    """Return how many of last week's tracks were played, or None if there was no mix."""
    if not mix.drawn.last_week:
        return None
    played, offered = mix.drawn.last_week
    return f"You played {played or 'none'} of last week's {counted(offered, 'tracks')}."


def advice_on(mix: Mix) -> str | None:
    """Return why the mix is short, impersonal or unplayable and what to do, or None."""
    recipe, drawn, advice = mix.recipe, mix.drawn, []
    if recipe.like and drawn.parts and not drawn.has_liked_artist:
        advice.append("No track by the artists that you named is here, so these are the nearest.")
    if (found := len(drawn.parts)) < recipe.length:
        amount = f"only {counted(found, 'tracks')}" if found else "no track"
        where = "The library" if drawn.has_library else "The store"
        fitting = " for this request" if recipe.is_narrowed else ""
        if recipe.like:
            fitting += " near this music"
        advice.append(f"{where} has {amount}{fitting}{_STYLE_CONDITIONS[recipe.style]}.")
    if drawn.unknown_share:
        advice.append(warning_of_unknown(drawn.unknown_share, "mix"))
    elif drawn.tracks.method in FALLBACKS and not recipe.like:
        advice.append(
            Message(
                "Nothing is known to link this music to the taste, so popularity chose. Import a "
                "listening history or ",
                RunCommand("fetch hetrec"),
                ". Then ",
                RunCommand("train"),
                ".",
            )
        )
    if not drawn.has_library:
        advice.append("To play mixes, add a library with `linernotes import FOLDER` or `connect`.")
    return joined(" ", advice) or None


def items_to_get(
    facts: Facts, results: ResultList, lookups: Lookups | None = None
) -> tuple[MixItem, ...]:
    """Return the items that are worth getting, each with its main reasons in one sentence."""
    if not results.ranking.items:
        return ()
    presenter = present(facts, results, lookups)
    return tuple(
        MixItem(**vars(presenter.item(scored, rank)))
        for rank, scored in enumerate(results.ranking.items, start=1)
    )


def mix_result(facts: Facts, mix: Mix) -> MixResult:
    """Return a mix with its reasons in words. It has no paths: only a playlist file does."""
    drawn, presenter = mix.drawn, present(facts, _as_list(mix))
    sentences, listener = sentences_of(mix, presenter), absolute(mix.recipe.listener, facts.base)
    items = tuple(
        MixItem(**vars(replace(item, text=sentences[item.iri])), part=part.value)
        for item, part in zip(presenter.items(drawn.tracks.items), drawn.parts, strict=True)
    )
    missing_tracks = ResultList(ListKind.TRACKS, drawn.tracks_to_get)
    missing_artists = ResultList(ListKind.ARTISTS, drawn.artists_to_get)
    return MixResult(
        user=presenter.named(listener) if listener else None,
        title=mix.title,
        week=mix.week,
        style=mix.recipe.style,
        method=drawn.tracks.method,
        fallback=drawn.tracks.method in FALLBACKS,
        simulated=simulation_notice(facts) is not None,
        library=drawn.has_library,
        advice=advice_on(mix),
        unknown_share=drawn.unknown_share,
        last_week=last_week_text(mix),
        items=items,
        worth_getting=WorthGetting(
            tracks=items_to_get(facts, missing_tracks, presenter.lookups),
            artists=items_to_get(facts, missing_artists, presenter.lookups),
        ),
    )


def mix_preview(facts: Facts, mix: Mix, count: int) -> dict[str, Any]:
    """Return a mix's tracks for a listener's page, and the first few with a sentence each.

    It leaves out the reasons, since putting those into words takes most of the time.
    """
    drawn = mix.drawn
    first = replace(drawn.tracks, items=drawn.tracks.items[:count])
    presenter = present(facts, ResultList(ListKind.TRACKS, first))
    sentences = sentences_of(mix, presenter)
    items = [
        {
            "iri": scored.item,
            "label": presenter.labels[scored.item],
            "by": presenter.credit(scored.item),
            "part": part,
            "text": sentences[scored.item],
        }
        for scored, part in zip(first.items, drawn.parts, strict=False)
    ]
    return {
        "tracks": [scored.item for scored in drawn.tracks.items],
        "items": items,
        "last_week": last_week_text(mix),
    }


def place_in_mix(facts: Facts, mix: Mix, place: int) -> dict[str, str]:
    """Return what the why page says of the track at one place of a mix."""
    part = mix.drawn.parts[place - 1]
    sentences = list(sentences_of(mix, present(facts, _as_list(mix))).values())
    return {
        "title": mix.title,
        "part": PARTS[part],
        "sentence": sentences[place - 1],
        "rule": _RADIO_RULE if mix.recipe.like else _RULES[part],
    }


def worth_getting_lines(music: WorthGetting) -> Iterator[str]:
    if music.tracks or music.artists:
        yield from ("", "Worth getting, and not in the library")
    for prefix, items in ("", music.tracks), ("Music by ", music.artists):
        for item in items:
            yield from (f"   - {prefix}{item_name(item)}", f"       {item.text}")


def mix_lines(facts: Facts, mix: Mix) -> Iterator[str]:
    result = mix_result(facts, mix)
    yield f"{mix.title} (week {mix.week})"
    if notice := simulation_notice(facts):
        yield notice
    if result.last_week:
        yield result.last_week
    if result.items:
        yield ""
    for item, part in zip(result.items, mix.drawn.parts, strict=True):
        # With no listener, there is nobody to whom a song is new.
        label = f"  ({PARTS[part]})" if mix.recipe.listener else ""
        yield f"{item.rank:>3}. {item_name(item)}{label}"
        yield f"       {item.text}"
    yield from worth_getting_lines(result.worth_getting)
    if result.advice:
        yield from ("", result.advice)


def mix_listing(facts: Facts, mix: Mix) -> Listing:
    """Return what a playlist file of the mix is made from."""
    sentences = sentences_of(mix, present(facts, _as_list(mix)))
    notes = {
        track: f"{PARTS[part].capitalize()}. {sentence}" if mix.recipe.listener else sentence
        for (track, sentence), part in zip(sentences.items(), mix.drawn.parts, strict=True)
    }
    paths = mix.playable_tracks.paths(sentences) if mix.drawn.has_library else None
    return Listing(mix.title, _as_list(mix), notes, paths, mix.playable_tracks.lacks_a_folder)


def composed_listing(
    title: str,
    results: ResultList,
    paths: dict[str, str] | None,
    playable_tracks: Playable | None,
    missing: ResultList,
) -> Listing:
    """Return what a playlist file of a composed playlist is made from."""
    lacks_a_folder = playable_tracks is not None and playable_tracks.lacks_a_folder
    return Listing(title, results, {}, paths, lacks_a_folder, len(missing.ranking.items))
