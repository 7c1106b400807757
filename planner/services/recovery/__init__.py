"""Finding what a plan has lost, and bringing it back."""
