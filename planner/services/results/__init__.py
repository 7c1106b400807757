"""The parts that several commands' results have in common."""
