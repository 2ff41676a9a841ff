"""Environments: their dynamics and their descriptions. Nothing here draws."""
