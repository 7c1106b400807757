"""Two versions of a plan made one."""
