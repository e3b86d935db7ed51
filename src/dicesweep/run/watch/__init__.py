"""`dicesweep watch`: the results and an open page follow each save of the config."""
