"""Which work answers to which requirement, now and in earlier sessions."""
