"""Click declarations, one module for each group of commands."""
