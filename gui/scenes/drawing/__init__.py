"""Shapes, text and colours. Nothing here knows of values or environments."""
