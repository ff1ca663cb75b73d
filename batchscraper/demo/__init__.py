"""A practice shop on loopback."""
