"""Commands that bring a plan in, or take it out."""
