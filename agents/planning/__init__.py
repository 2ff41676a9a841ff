"""Exact answers from a known model: optimal values, and how well a policy does."""
