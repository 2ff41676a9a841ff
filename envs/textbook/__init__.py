"""Sutton and Barto's examples that are no grids."""
