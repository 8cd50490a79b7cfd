"""Lists a listener's old favourites from their play counters alone, with no training."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from linernotes.kg.errors import UserError
from linernotes.kg.extraction.activity import Activity
from linernotes.kg.extraction.aliases import aliases_in
from linernotes.kg.extraction.corrections import corrections_of
from linernotes.kg.extraction.unsuited import Unsuited
from linernotes.kg.resolution.plays.listens import AHEAD
from linernotes.kg.results.model import ListKind, ResultList
from linernotes.kg.store.reading.facts import Facts
from linernotes.kg.terms import description_key
from linernotes.ontology.namespaces import IRI
from linernotes.queries.binder import bind
from linernotes.recommender.explanations.terms import Scored
from linernotes.recommender.mixes.rediscovery import rediscover
from linernotes.wording.plurals import counted


def _unsuited_artists(activity: Activity, listener: IRI) -> set[str]:
    """Return the artists of whom the listener played only what mixes leave out, such as speech."""
    unsuited = Unsuited(activity.facts)
    if not (left_out := unsuited.left_out(unsuited.rules_for(listener))):
        return set()
    tracks = defaultdict[str, set[str]](set)
    for artist, own in activity.heard.get(listener, {}).items():
        tracks[activity.aliases.of(artist)].update(own)
    return {artist for artist, own in tracks.items() if own and own <= left_out}


def old_favourites(facts: Facts, listener: IRI, count: int) -> ResultList:
    """Return the artists whom the listener played most and has not played lately."""
    activity, corrections = Activity(facts, [listener]), corrections_of(facts, listener)
    plays = defaultdict[str, float](float)
    for _, artist, total in activity.plays:
        plays[artist] += total
    last: dict[str, datetime] = {}
    aliases, query = aliases_in(facts), bind("extract/last-played", listener=[listener])
    for played, time in facts.select_own(query, [listener]):
        artist = aliases.of(corrections.artist(played))
        with suppress(ValueError):
            moment = datetime.fromisoformat(str(time)).astimezone(UTC)
            if artist in plays and moment <= datetime.now(UTC) + AHEAD:
                last[artist] = max(moment, last.get(artist, moment))
    if not last:
        raise UserError("This listener has no dated plays. Import a listening history, not totals.")
    latest = max(last.values())
    unwanted = {
        artist for _, artist in (*activity.dismissed, *activity.also_known, *activity.ignored)
    }
    unwanted |= _unsuited_artists(activity, listener)
    history = {
        artist: (plays[artist], (latest - time).total_seconds() / 86_400)
        for artist, time in last.items()
        if artist not in unwanted and artist not in activity.placeholders.every
    }
    ranking = rediscover(listener, history, count)

    def with_history(scored: Scored) -> Scored:
        text = f"{counted(plays[scored.item], 'plays')}, until {last[scored.item]:%Y-%m-%d}"
        return replace(
            scored, reasons=(replace(scored.reasons[0], shared=(description_key("", text),)),)
        )

    return ResultList(
        ListKind.ARTISTS, replace(ranking, items=tuple(map(with_history, ranking.items)))
    )
