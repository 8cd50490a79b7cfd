# schema.org's rules that need a condition. Each concludes one triple of ?s and ?o.
# A UNION stands alone or first, since the planner would join across one by a product.
PREFIX schema: <https://schema.org/>

# `track` is said of albums, playlists and groups, and may lead to a list with positions.
INSERT { ?s mo:track ?o } WHERE {
  ?s a schema:MusicAlbum ; schema:track ?value .
  OPTIONAL { ?value schema:itemListElement ?element OPTIONAL { ?element schema:item ?item } }
  BIND (COALESCE(?item, ?element, ?value) AS ?o)
} ;
INSERT { ?s ln:hasTrack ?o } WHERE {
  ?s a schema:MusicPlaylist ; schema:track ?value .
  FILTER NOT EXISTS { ?s a schema:MusicAlbum }
  OPTIONAL { ?value schema:itemListElement ?element }
  BIND (COALESCE(?element, ?value) AS ?o)
  FILTER NOT EXISTS { ?o schema:item ?item }
} ;
INSERT { ?s olo:slot ?o } WHERE {
  { ?s schema:track ?o } UNION { ?s schema:track/schema:itemListElement ?o }
  FILTER EXISTS { ?o schema:item ?item }
  FILTER (EXISTS { ?s a schema:MusicPlaylist } && NOT EXISTS { ?s a schema:MusicAlbum })
} ;
INSERT { ?s olo:item ?o } WHERE { ?s schema:item ?o FILTER EXISTS { ?playlist olo:slot ?s } } ;
INSERT { ?s olo:index ?o } WHERE {
  ?s schema:item ?item OPTIONAL { ?s schema:position ?position }
  FILTER EXISTS { ?playlist olo:slot ?s }
  BIND (COALESCE(?position, 1) AS ?o)
} ;
INSERT { ?s mo:track_number ?o } WHERE {
  { ?s a schema:MusicRecording ; schema:position ?o }
  UNION {
    ?album a schema:MusicAlbum ; schema:track/schema:itemListElement ?element .
    ?element schema:item ?s ; schema:position ?o .
  }
} ;
INSERT { ?s foaf:maker ?o } WHERE { ?o a schema:MusicGroup ; schema:track ?s } ;

# A person with no IRI goes by their name.
INSERT { ?s foaf:maker ?o } WHERE {
  { ?s schema:author ?person } UNION { ?s schema:creator ?person }
  OPTIONAL { ?person schema:name ?name FILTER CONTAINS(STR(?person), "/id/node/") }
  BIND (COALESCE(?name, ?person) AS ?o)
  FILTER (EXISTS { ?s a schema:MusicPlaylist } && NOT EXISTS { ?s a schema:MusicAlbum })
} ;
INSERT { ?s a foaf:Person } WHERE {
  { ?said schema:author ?s } UNION { ?said schema:creator ?s } UNION { ?said schema:agent ?s }
  FILTER (!CONTAINS(STR(?s), "/id/node/") || NOT EXISTS { ?s schema:name ?name })
  FILTER (EXISTS { ?said schema:reviewRating ?rating } || EXISTS { ?said a schema:ListenAction }
    || (EXISTS { ?said a schema:MusicPlaylist } && NOT EXISTS { ?said a schema:MusicAlbum }))
} ;
# Films and books have genres too.
INSERT { ?s mo:genre ?o } WHERE {
  ?s schema:genre ?o .
  FILTER (EXISTS { ?s a mo:MusicArtist } || EXISTS { ?s a mo:Record } || EXISTS { ?s a mo:Track }
    || EXISTS { ?s a pbo:Playlist })
} ;
INSERT { ?s dcterms:issued ?o } WHERE {
  ?s schema:datePublished ?o .
  FILTER (EXISTS { ?s a schema:MusicAlbum } || EXISTS { ?s a schema:MusicRecording })
} ;
INSERT { ?s ln:musician ?o } WHERE {
  ?s a schema:MusicGroup ; schema:member ?member .
  OPTIONAL { ?member schema:member ?inRole }
  BIND (COALESCE(?inRole, ?member) AS ?person)
  OPTIONAL { ?person schema:name ?name FILTER CONTAINS(STR(?person), "/id/node/") }
  BIND (COALESCE(?name, ?person) AS ?o)
} ;

# A review counts where it is of music.
INSERT { ?s rev:hasReview ?o } WHERE {
  { ?s schema:review ?o } UNION { ?o schema:itemReviewed ?s }
  FILTER (EXISTS { ?s a mo:Record } || EXISTS { ?s a pbo:Playlist } || EXISTS { ?s a mo:Track })
} ;
INSERT { ?s a ln:Rating } WHERE { ?s schema:reviewRating ?rating } ;
INSERT { ?s rev:reviewer ?o } WHERE {
  { ?s schema:author ?person } UNION { ?s schema:creator ?person }
  OPTIONAL { ?person schema:name ?name FILTER CONTAINS(STR(?person), "/id/node/") }
  BIND (COALESCE(?name, ?person) AS ?o)
  FILTER EXISTS { ?s schema:reviewRating ?rating }
} ;
INSERT { ?s ln:overall ?o } WHERE { ?s schema:reviewRating/schema:ratingValue ?o } ;
INSERT { ?s rev:maxRating ?o } WHERE { ?s schema:reviewRating/schema:bestRating ?o } ;
INSERT { ?s rev:minRating ?o } WHERE { ?s schema:reviewRating/schema:worstRating ?o } ;
INSERT { ?s dcterms:created ?o } WHERE { ?s schema:reviewRating ?rating ; schema:datePublished ?o } ;

INSERT { ?s ln:heardBy ?o } WHERE {
  ?s a schema:ListenAction ; schema:agent ?person .
  OPTIONAL { ?person schema:name ?name FILTER CONTAINS(STR(?person), "/id/node/") }
  BIND (COALESCE(?name, ?person) AS ?o)
} ;
INSERT { ?s ln:heard ?o } WHERE { ?s a schema:ListenAction ; schema:object ?o } ;
INSERT { ?s ln:playedAt ?o } WHERE { ?s a schema:ListenAction ; schema:startTime ?o } ;

# `sameAs` often leads to a page that is merely about the thing. These addresses name it.
INSERT { ?s mo:musicbrainz_guid ?o } WHERE {
  ?s schema:sameAs ?page .
  FILTER REGEX(STR(?page), "musicbrainz.org/(artist|release|recording)/[0-9a-f-]{36}")
  BIND (REPLACE(STR(?page), ".*/([0-9a-f-]{36}).*", "$1") AS ?o)
} ;
INSERT { ?s owl:sameAs ?o } WHERE {
  ?s a schema:MusicGroup ; schema:sameAs ?o .
  FILTER (isIRI(?o) && REGEX(STR(?o), "^https?://(www.wikidata.org/entity|dbpedia.org/resource)/"))
}
