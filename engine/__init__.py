"""The training loop, what it asks of environments and agents, and its compiler."""
