"""Runs the command line as `python -m batchscraper`."""

from batchscraper.cli.main import main

main()
