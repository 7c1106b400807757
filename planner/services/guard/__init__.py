"""Judging tool calls and commits by the protection rules."""
