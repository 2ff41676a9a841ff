"""Makes and steps environments as people write them, and Gymnasium's own. It runs only in tdlab's Python."""
