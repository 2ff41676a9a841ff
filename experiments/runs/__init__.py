"""One seed of an experiment: training it, rewinding it, branching it, and telling its steps."""
