"""The Compare tab: setting a study up, running it, and showing its results."""
