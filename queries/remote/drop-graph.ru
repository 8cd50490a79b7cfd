# Strike a deleted graph from the record.
DELETE DATA { GRAPH $control { $control ln:created $graph } }
