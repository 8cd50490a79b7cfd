"""Adds linked data about the store's artists, a batch at a time, and picks up where it stopped."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from api.services.progress import Progress, quiet
from api.services.publish import record
from kg.errors import RemoteError, UserError
from kg.formats import records
from kg.formats.report import Report
from kg.http_rules import user_agent
from kg.identity import mint, portable
from kg.log.entry import Entry, Kind, Part
from kg.log.remarks import Enrichment
from kg.resolution.nodes import spelled
from kg.sources.enrichment import BATCH, PRESETS, Enricher, Statement
from kg.sources.mapping import read_mapping
from kg.sparql_client import Client, StatusError
from kg.store.embedded import Store
from kg.store.lookups import genres_by_key, grouped, instances_of, links_of, values_of
from kg.terms import ARTIST_CLASSES
from ontology.namespaces import DCTERMS, IRI, LN, MO, OWL, PROV, RDF, RDFS

SAVE_EVERY = 2000
"""Artists."""
TIMEOUT = 150
"""Seconds. DBpedia gives a query 120, and then sends what it has."""


def enrich(
    store: Store,
    source: str,
    preset_name: str = "dbpedia",
    mapping: Path | None = None,
    contact: str = "",
    progress: Progress = quiet,
    *,
    encoding: str = "",
) -> dict[str, int]:
    """`source` is a preset, or the address of an endpoint that uses a preset's vocabulary."""
    if source not in PRESETS and "://" not in source:
        raise UserError(f"Give {' or '.join(PRESETS)}, or the address of a SPARQL endpoint.")
    if not (contact.isascii() and contact.isprintable()):
        raise UserError("--contact must be an e-mail or web address in plain ASCII.")
    preset = PRESETS.get(source) or PRESETS[preset_name]
    client = Client(
        preset.endpoint if source in PRESETS else source, TIMEOUT, progress, user_agent(contact)
    )
    endpoint = IRI(client.endpoint.partition("?")[0])
    with store.read() as facts:
        host = urlsplit(endpoint).netloc
        graph = mint(facts.base, "enrichment", host, endpoint, preset.resources)
        enricher = Enricher(client, preset, genres_by_key(facts))
        artists = instances_of(facts, *ARTIST_CLASSES)
        done = {artist for artist, where in links_of(facts, LN.enrichedIn) if where == graph}
        mbids = grouped(
            (artist, str(mbid)) for artist, mbid in values_of(facts, MO.musicbrainz_guid)
        )
        linked: defaultdict[IRI, set[str]] = defaultdict(set)
        for artist, other in [*links_of(facts, OWL.sameAs), *((each, each) for each in artists)]:
            if other.startswith(preset.resources):
                linked[artist].add(other)
        if mapping:
            mapped = read_mapping(mapping, facts, artists, enricher.counts, encoding)
            done -= {artist for artist in mapped if not mapped[artist] <= linked[artist]}
            linked.update(mapped)
    waiting = sorted(artist for artist in artists - done if linked[artist] or mbids[artist])
    if not waiting and not done:
        raise UserError(
            "No artist has an MBID or a link to that source, and a name is no proof. "
            "Pass --mapping FILE."
        )
    counts = Counter(
        {"done before": len(done), "with no MBID or link": len(artists - done) - len(waiting)}
    )
    provenance: list[Statement] = [
        (graph, RDF.type, LN.Source),
        (graph, RDFS.label, f"Enrichment from {host}"),
        (graph, DCTERMS.rights, preset.terms),
        (graph, PROV.wasDerivedFrom, endpoint),
        (graph, PROV.generatedAtTime, datetime.now(UTC).replace(microsecond=0)),
    ]
    found: list[Statement] = []
    try:
        for start in range(0, len(waiting), BATCH):
            progress(f"Asking {host}: {start:,} of {len(waiting):,} artists")
            batch = waiting[start : start + BATCH]
            matched = enricher.resources({artist: linked[artist] for artist in batch}, mbids)
            found += enricher.statements(matched, graph)
            if (start + BATCH) % SAVE_EVERY == 0:
                counts["triples added"] += _save(store, facts.base, graph, found, provenance)
    except StatusError as error:
        if error.status in (401, 403):
            raise _refused(host, error.status, contact) from None
        raise
    finally:
        counts["triples added"] += _save(store, facts.base, graph, found, provenance)
    if enricher.failure and not (done or enricher.counts["matched"]):
        raise enricher.failure
    return dict(enricher.counts + counts)


def _refused(host: str, status: int, contact: str) -> RemoteError:
    if status == 401:
        return RemoteError(f"{host} wants a sign-in (401), and `enrich` asks only open endpoints.")
    remedy = (
        "Check that --contact is an address that reaches you, or try again tomorrow"
        if contact
        else "Pass --contact with your e-mail or web address: Wikidata blocks clients with none"
    )
    return RemoteError(f"{host} refused access ({status}). {remedy}.")


def _save(
    store: Store, base: str, graph: IRI, found: list[Statement], provenance: Iterable[Statement]
) -> int:
    """An artist whom a mapping has corrected loses what the wrong resource brought."""
    if not found:
        return 0
    about = grouped((statement[0], statement) for statement in found)
    found.clear()

    def said(statements: Iterable[Statement]) -> tuple[records.Statement, ...]:
        return tuple(
            records.Statement(
                portable(subject, base),
                str(property),
                spelled(IRI(portable(value, base)) if isinstance(value, IRI) else value),
            )
            for subject, property, value in dict.fromkeys(statements)
        )

    where, enrichments = portable(graph, base), []
    for artist, own in about.items():
        if (artist, LN.enrichedIn, graph) in own:
            values = (value for _, property, value in own if property != OWL.sameAs)
            described = [each for value in values for each in about.get(value, ())]
            names = [each for each in described if each[1] in (RDF.type, RDFS.label)]
            enrichments.append(Enrichment(portable(artist, base), where, said([*own, *names])))
    source = [each._replace(graph=where) for each in said(provenance)]
    report = Report()
    record(store, "an enrichment", Entry(Kind.ENRICHMENT, [Part([*source, *enrichments])]), report)
    return report.added
