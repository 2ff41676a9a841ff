"""Studies: several variants of an experiment, each run on the same many seeds."""
