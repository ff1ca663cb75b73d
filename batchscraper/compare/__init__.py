"""Comparing batches: what changed on a page, and what fell sharply on a host."""
