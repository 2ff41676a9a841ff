"""Q-learning with a network."""
