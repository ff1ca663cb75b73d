"""The batchscraper command."""
