"""What some rules keep beside their values: recent steps, traces, a model."""
