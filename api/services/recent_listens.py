"""A member's own listens, as ListenBrainz gives them. A scrobbler reads them to send none twice."""

from datetime import UTC, datetime
from typing import Any

from kg.names import labels_of
from kg.store.facts import Facts
from kg.store.lookups import links_of
from ontology.namespaces import CO, IRI, LN
from queries.binder import bind


def _seconds(time: str) -> int | None:
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:
        return None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def recent_listens(
    facts: Facts, member: IRI, count: int, after: int | None, before: int | None
) -> dict[str, Any]:
    """Newest first. With only `after`, they are the first ones after it."""
    rows = facts.select_own(bind("extract/listen-times"), [member]) if facts.member(member) else ()
    dated = sorted((at, listen) for listen, time in rows if (at := _seconds(time)) is not None)
    between = [
        (at, listen)
        for at, listen in dated
        if (after is None or at > after) and (before is None or at < before)
    ]
    from_the_start = after is not None and before is None
    chosen = between[:count][::-1] if from_the_start else between[::-1][:count]
    listens = [listen for _, listen in chosen]
    tracks = dict(links_of(facts, LN.heard, listens))
    counters = dict(links_of(facts, LN.countedIn, listens))
    artists = dict(links_of(facts, CO.object, set(counters.values())))
    names = labels_of(facts, [*tracks.values(), *artists.values()])
    shown = [
        {
            "listened_at": at,
            "track_metadata": {
                "artist_name": names[artists[counters[listen]]],
                "track_name": names[tracks[listen]],
                "additional_info": {},
            },
        }
        for at, listen in chosen
        if listen in tracks and counters.get(listen) in artists
    ]
    return {
        "count": len(shown),
        "listens": shown,
        "latest_listen_ts": dated[-1][0] if dated else 0,
        "oldest_listen_ts": dated[0][0] if dated else 0,
    }
