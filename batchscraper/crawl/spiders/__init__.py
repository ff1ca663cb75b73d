"""The batch spider."""
