"""Checks that a session is whole. They find faults, and write nothing."""
