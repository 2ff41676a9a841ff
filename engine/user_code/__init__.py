"""Runs users' code in a process that holds none of tdlab's packages, and that can always be ended.

`child/` is that process's side. The modules here are tdlab's side.
"""
