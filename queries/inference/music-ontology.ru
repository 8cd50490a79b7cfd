# The Music Ontology's rules that need a condition. Each concludes one triple of ?s and ?o.
# A UNION stands alone or first, since the planner would join across one by a product.
PREFIX event: <http://purl.org/NET/c4dm/event.owl#>

# A track is by the artist whose performance, or a part of it, was recorded for it.
INSERT { ?s foaf:maker ?o } WHERE {
  { ?o ^mo:performer/mo:recorded_as/mo:published_as ?s }
  UNION { ?o ^mo:performer/event:sub_event/mo:recorded_as/mo:published_as ?s }
  FILTER EXISTS { ?o a mo:MusicArtist }
} ;

# A release says for its records what they don't say themselves.
INSERT { ?s foaf:maker ?o } WHERE { ?release mo:record ?s ; foaf:maker ?o } ;
INSERT { ?s mo:label ?o } WHERE { ?release mo:record ?s ; mo:label ?o } ;
INSERT { ?s mo:genre ?o } WHERE { ?release mo:record ?s ; mo:genre ?o } ;
INSERT { ?s mo:genre ?o } WHERE { ?signal mo:published_as ?s ; mo:genre ?o } ;
INSERT { ?s mo:genre ?o } WHERE { ?performance mo:performer ?s ; mo:genre ?o . ?s a mo:MusicArtist } ;

# Who produced a record or a track, a signal or its recording, or what an artist performed.
INSERT { ?s ln:producer ?o } WHERE {
  { ?s mo:producer ?o }
  UNION { ?o ^mo:producer/mo:published_as ?s }
  UNION { ?o ^mo:producer/mo:produced_signal/mo:published_as ?s }
  UNION { ?o ^mo:producer/mo:performer ?s }
  UNION { ?o ^mo:producer/mo:recording_of/^mo:produced_sound/mo:performer ?s }
  FILTER (EXISTS { ?s a mo:MusicArtist } || EXISTS { ?s a mo:Track } || EXISTS { ?s a mo:Record })
  FILTER NOT EXISTS { ?o foaf:name ?name FILTER (LCASE(STR(?name)) IN ("unknown", "")) }
} ;

# Who played a part of an artist's performance. Session logs give a person a new IRI each time,
# so they go by name; a first name alone would join strangers.
INSERT { ?s ln:musician ?o } WHERE {
  ?performance event:sub_event ?part .
  ?part mo:performer ?person .
  ?person foaf:name ?o .
  ?performance mo:performer ?s .
  ?s a mo:MusicArtist .
  FILTER (?person != ?s && REGEX(STR(?o), "[^ ] +[^ ]"))
} ;

# A member who is an artist too has that in common with the band.
INSERT { ?s ln:associatedWith ?o } WHERE { ?o mo:member ?s . ?s a mo:MusicArtist } ;

INSERT { ?s a ln:Contributor } WHERE {
  { ?work mo:performer ?s } UNION { ?work mo:producer ?s } UNION { ?work mo:engineer ?s }
  UNION { ?work mo:composer ?s } UNION { ?work mo:member ?s }
  FILTER EXISTS { ?s a foaf:Person }
} ;

INSERT { ?s a ln:Rating } WHERE { ?s rev:rating ?value } ;

INSERT { ?s mo:musicbrainz_guid ?o } WHERE {
  ?s mo:musicbrainz ?page .
  FILTER REGEX(STR(?page), "musicbrainz.org/(artist|release|recording|track)/[0-9a-f-]{36}")
  BIND (REPLACE(STR(?page), ".*/([0-9a-f-]{36}).*", "$1") AS ?o)
}
