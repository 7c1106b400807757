"""Guarding a plan, and bringing back what was lost."""
