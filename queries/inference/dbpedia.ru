# DBpedia's rule that needs a condition: films and books have genres too.
PREFIX dbo: <http://dbpedia.org/ontology/>

INSERT { ?s mo:genre ?o } WHERE {
  ?s dbo:genre ?o .
  FILTER (EXISTS { ?s a mo:MusicArtist } || EXISTS { ?s a mo:Record } || EXISTS { ?s a mo:Track }
    || EXISTS { ?s a pbo:Playlist })
}
