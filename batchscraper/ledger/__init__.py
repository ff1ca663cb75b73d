"""The SQLite file that holds all state."""
