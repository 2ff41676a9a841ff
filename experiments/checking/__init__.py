"""Finds the first wrong update of a student's code."""
