"""What changed between two PRDs, and what that means for the work."""
