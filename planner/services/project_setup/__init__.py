"""What `init --with` finds in a project, and writes into its settings."""
