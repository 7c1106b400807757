"""All disk and git access."""
