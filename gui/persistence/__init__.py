"""What the window keeps between starts, and the thread that writes it."""
