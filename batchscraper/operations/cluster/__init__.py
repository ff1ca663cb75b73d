"""Run a list on Scrapyd nodes: they do the running, and this only dispatches and merges."""
