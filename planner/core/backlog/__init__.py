"""The backlog and the rules for working through it."""
