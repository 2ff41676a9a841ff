"""Environments on a map of letters."""
