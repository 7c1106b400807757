"""What shows that work is done: its checks, and the commits that git has of it."""
