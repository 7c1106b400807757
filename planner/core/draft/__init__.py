"""From a PRD to a first backlog."""
