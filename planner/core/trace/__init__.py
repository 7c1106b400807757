"""Which work answers to which requirement."""
