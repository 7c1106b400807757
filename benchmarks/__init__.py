"""Measurements. Each module says how to run it."""
