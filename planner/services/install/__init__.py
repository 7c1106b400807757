"""Fitting planner into git and into agent hosts, and taking it out again."""
