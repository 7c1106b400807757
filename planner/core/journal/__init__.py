"""What the journal of a session says."""
