"""The service's crawler: the batch spider, kept running for every batch that a ledger gets."""
