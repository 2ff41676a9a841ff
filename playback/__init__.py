"""The worker that owns a run, and what it and the window say to each other. Nothing here knows Qt."""
