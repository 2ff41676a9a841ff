"""Compiles the code that `engine.compilable` marks, and caches the result. Nothing else knows numba."""
