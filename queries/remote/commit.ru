# Make a state current in one step, unless another writer has been quicker.
DELETE { GRAPH $control { $control ln:commit ?commit ; ln:state ?before } }
INSERT { GRAPH $control { $control ln:commit $new ; ln:state $state } }
WHERE { GRAPH $control { $control ln:commit ?commit ; ln:state ?before } FILTER (STR(?commit) = $old) }
