"""Learning the values of a given policy, by the rules of control."""
