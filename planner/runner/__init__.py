"""Starting other programs: checks, agent hosts, and the loop that drives them."""
