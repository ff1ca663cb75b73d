"""Runs a list on Scrapyd nodes: sends them shards, and merges their ledgers. Start at `run`."""
