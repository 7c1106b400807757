"""What the whole plan is, from the working plan, the local log and what git holds."""
