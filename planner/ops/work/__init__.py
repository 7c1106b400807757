"""Commands for working through a backlog."""
