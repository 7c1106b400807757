"""The command line: declarations and views."""
