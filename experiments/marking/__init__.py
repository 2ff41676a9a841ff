"""Checks a script or a whole class: many files, each apart."""
