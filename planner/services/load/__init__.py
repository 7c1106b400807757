"""A plan as it is on disk: its sessions, their history and their links to the PRD."""
