"""What a run's numbers mean: scores, curves, verdicts and diagnoses."""
