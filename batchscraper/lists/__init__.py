"""List files to entries."""
