"""Long work: its progress callback, a thread that can be cancelled, and a process that can be killed."""
