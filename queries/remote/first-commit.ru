# Make the first state current, unless another writer has been quicker.
INSERT { GRAPH $control { $control ln:commit $new ; ln:state $state } }
WHERE {
  GRAPH $control { $control ln:created $control }
  FILTER NOT EXISTS { GRAPH $control { $control ln:commit ?any } }
}
