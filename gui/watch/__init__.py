"""The Watch tab: one run, its scene, its explanation and its plots."""
