"""A PRD as sections and units of text."""
