# Record a graph before making it, so that one left by a lost connection is found again.
INSERT DATA { GRAPH $control { $control ln:created $graph } }
