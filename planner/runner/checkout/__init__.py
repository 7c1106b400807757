"""Where an agent works: the project's folder, or a worktree. No other part of a run knows which."""
