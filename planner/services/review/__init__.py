"""Putting work before a reviewer, and recording the answer."""
