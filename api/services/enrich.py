"""Adds linked data about the store's artists, a batch at a time, and picks up where it stopped."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from api.services.publish import publish_change
from api.services.stores import Progress, quiet
from kg.errors import UserError
from kg.identity import mint
from kg.sources.enrichment import BATCH, PRESETS, Enricher, Statement
from kg.sources.mapping import read_mapping
from kg.sparql_client import Client, user_agent
from kg.store.interface import Store
from kg.store.lookups import grouped, instances_of, links_of, values_of
from kg.tags import genres_by_key
from kg.terms import ARTIST_CLASSES
from ontology.namespaces import DCTERMS, IRI, LN, MO, OWL, PROV, RDF, RDFS
from ontology.syntax import spell

SAVE_EVERY = 2000
"""Artists."""
TIMEOUT = 90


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
                counts["triples added"] += _save(store, graph, found, provenance)
    finally:
        counts["triples added"] += _save(store, graph, found, provenance)
    return dict(enricher.counts + counts)


def _save(store: Store, graph: IRI, found: list[Statement], provenance: Iterable[Statement]) -> int:
    if not found:
        return 0
    statements = {" ".join(map(spell, statement)) for statement in (*found, *provenance)}
    redone = [artist for artist, property, _ in found if property == LN.enrichedIn]
    found.clear()
    with store.write("an enrichment") as draft:
        # An artist whom a mapping has corrected loses what the wrong resource brought.
        again = {
            artist for artist, where in links_of(draft, LN.enrichedIn, redone) if where == graph
        }
        if again:
            with store.read() as snapshot:
                draft.remove(
                    quad for quad in snapshot.quads(graph) if str(quad.subject)[1:-1] in again
                )
        added = draft.add(
            f"{each}{end}" for each in statements for end in (" .\n", f" <{graph}> .\n")
        )
        publish_change(draft, [])
    return added
