"""One module for each command, grouped as in `planner --help`. Each returns a typed result and never prints."""
