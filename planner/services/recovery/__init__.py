"""Working out how to bring back what was lost."""
