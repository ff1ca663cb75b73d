"""The plain values that every other layer speaks in."""
