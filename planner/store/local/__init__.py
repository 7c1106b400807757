"""State that is never committed: the lock, the log, checkpoints and claims."""
