"""Runs real Gymnasium environments, users' own among them, in tdlab's loop."""
