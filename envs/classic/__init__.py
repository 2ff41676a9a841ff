"""Compiled forms of Gymnasium's other classics, equal to them draw for draw."""
