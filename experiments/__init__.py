"""Settings, runs, evaluation, studies and files. Nothing here needs a display."""
