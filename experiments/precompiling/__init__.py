"""Fills the compile cache with what has not been asked for yet."""
