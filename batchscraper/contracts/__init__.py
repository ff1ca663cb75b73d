"""What one good row is: a parser, a JSON Schema and business rules."""

from batchscraper.contracts.contract import Contract, load_contract, restore_contract

__all__ = ["Contract", "load_contract", "restore_contract"]
