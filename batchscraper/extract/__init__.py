"""A capture to a reading, with no network and no ledger."""
