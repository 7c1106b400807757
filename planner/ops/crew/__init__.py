"""Agents that share a plan: claims, notes and briefs."""
