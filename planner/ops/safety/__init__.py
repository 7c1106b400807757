"""Commands that protect a plan and bring it back."""
