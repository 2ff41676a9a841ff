"""Finds out what an environment that is not built in does not declare, mostly by a short random trial."""
