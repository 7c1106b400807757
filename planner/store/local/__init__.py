"""State that is never committed: the lock, backups, checkpoints and claims."""
