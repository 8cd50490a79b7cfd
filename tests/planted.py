"""A sound graph, and errors to plant in it, each under the name of the node that has it."""

SOUND = """
:ann a foaf:Person ; rdfs:label "Ann" . :band a mo:MusicGroup ; rdfs:label "Band" .
:song a mo:Track ; rdfs:label "Song" . :disc a mo:Record ; rdfs:label "Disc" ; mo:track :song .
:Fan rdfs:subClassOf foaf:Person . :bo a :Fan ; rdfs:label "Bo" ; foaf:knows :ann . :ann foaf:knows :bo .
:plays ln:listener :ann ; co:object :band ; co:count 3 .
:slow a tags:Tag ; rdfs:label "slow" . :fits ln:tagOf :band ; ln:weightedTag :slow ; ln:tagWeight 0.5 .
:uses ln:tagUsedBy :ann ; ln:weightedTag :slow ; ln:tagWeight 40 .
"""
PLANTED = {
    "negative": ":negative ln:listener :ann ; co:object :band ; co:count -1 .",
    "wordy": ':wordy ln:listener :ann ; co:object :band ; co:count "many" .',
    "twice": ":twice ln:listener :ann ; co:object :band ; co:count 1, 2 .",
    "miscounted": ":miscounted ln:listener :ann ; co:object :band ; co:count 2 . "
    ":listen ln:countedIn :miscounted ; ln:heard :song .",
    "garbled": ':garbled ln:listener :ann ; co:object :band ; co:count "x"^^xsd:integer .',
    "undated": ":once ln:listener :ann ; co:object :band ; co:count 1 . "
    ':undated ln:countedIn :once ; ln:heard :song ; ln:playedAt "noon"^^xsd:dateTime .',
    "texted": ':texted ln:dismissed "Band" .',
    "shared": ":disc rev:hasReview :shared . :song rev:hasReview :shared . "
    ":shared a ln:Rating ; rev:reviewer :ann .",
    "orphan": ":orphan co:object :band ; co:count 1 .",
    "swapped": ":swapped ln:listener :song ; co:object :band ; co:count 1 .",
    "seven": ":disc rev:hasReview :seven . :seven a ln:Rating ; rev:reviewer :ann ; ln:rhythm 7 .",
    "adrift": ":adrift a ln:Rating ; rev:reviewer :ann ; ln:overall 3 .",
    "against": ":against ln:tagOf :band ; ln:weightedTag :slow ; ln:tagWeight -1 .",
    "vague": ':vague ln:tagOf :band ; ln:weightedTag :slow ; ln:tagWeight "much" .',
    "nobodys": ":nobodys ln:weightedTag :slow ; ln:tagWeight 1 .",
    "heavy": ":heavy ln:lyricsWeight 2 .",
    "loop": ':loop a mo:Genre ; rdfs:label "loop" ; skos:broader :loop .',
    "crowded": ":crowded olo:slot :a, :b . :a olo:index 1 ; olo:item :song . "
    ":b olo:index 1 ; olo:item :song .",
    "zeroth": ":list olo:slot :zeroth . :zeroth olo:index 0 ; olo:item :song .",
    "unexplained": ":unexplained ln:score 1e0 ; ln:remainder 2e-1 ; ln:because :why . "
    ":why ln:evidence :band ; ln:kind ln:popularity ; ln:contribution 5e-1 .",
}
