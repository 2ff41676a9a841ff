"""Watches a training script from the side of its environment, and plays the recording back."""
