"""Learning algorithms, one to a file, with exploration and exact planning."""
