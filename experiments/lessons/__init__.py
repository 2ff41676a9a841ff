"""Lessons: their file format, the places that they visit, and the answers computed there."""
