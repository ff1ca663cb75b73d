"""Claiming paths in the output folder, so that an export never overwrites a user's file."""

import os
from collections.abc import Collection

from batchscraper.ledger import Ledger
from batchscraper.model.errors import CommandError


def claim(ledger: Ledger, paths: Collection[str], export: int) -> set[str]:
    """Record paths in the ledger before they are written. Returns those that are new."""
    new, folder = ledger.files.unclaimed(paths), str(ledger.folder)
    for path in sorted(new):
        if os.path.lexists(f"{folder}/{path}"):
            raise CommandError(
                f"{ledger.folder / path} would be overwritten, and batchscraper did not write it. "
                "Nothing is lost: move it, and run the same command again."
            )
    ledger.files.claim(paths, export)
    return new
