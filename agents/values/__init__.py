"""What holds an agent's action values."""
