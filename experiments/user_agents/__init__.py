"""A student's `learn(q, step)` as an agent in tdlab's loop."""
