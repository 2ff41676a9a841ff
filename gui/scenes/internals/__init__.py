"""The inside of an agent that has a network, a replay buffer or a learned policy."""
