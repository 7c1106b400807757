"""Results as lines for a terminal. Each module has a function for each of its group's commands."""
