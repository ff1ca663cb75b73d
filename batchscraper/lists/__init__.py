"""Reads URL lists, in any format and from any source, into entries. Start at `source`."""
