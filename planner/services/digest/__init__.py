"""What a run did, and what it leaves for a person."""
