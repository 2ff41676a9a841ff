"""Saved runs, and the work that is kept without being saved."""
