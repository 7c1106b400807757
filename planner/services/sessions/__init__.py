"""Making a session: the first one, or a delta."""
