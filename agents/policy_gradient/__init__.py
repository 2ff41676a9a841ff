"""Methods that learn the probabilities of actions, and not their values."""
