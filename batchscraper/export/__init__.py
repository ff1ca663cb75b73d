"""The output folder, written from the ledger."""
