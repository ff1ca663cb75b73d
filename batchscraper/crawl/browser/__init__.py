"""The browser lanes."""
