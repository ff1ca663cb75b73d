"""Contracts. Each says what a good row is: a parser, a JSON Schema and business rules.

Readers import this package each time they start and only restore contracts, so whatever loads
or validates one (pydantic, jsonschema) is imported on first use.
"""

from typing import Any

from batchscraper.contracts.contract import Contract, restore_contract

__all__ = ["Contract", "contract_from_declaration", "load_contract", "restore_contract"]


def load_contract(name_or_path: str) -> Contract:
    """A built-in contract, or a TOML, Python or JSON file. Raises InputError, naming the place."""
    from batchscraper.contracts.builtin import BUILT_IN

    if name_or_path in BUILT_IN:
        return Contract.of(BUILT_IN[name_or_path].definition())
    from batchscraper.contracts.files import read_contract_file

    return Contract.of(read_contract_file(name_or_path))


def contract_from_declaration(declaration: dict[str, Any]) -> Contract:
    """A contract from a caller who is not trusted: the keys of the TOML, but no file or code."""
    from batchscraper.contracts.untrusted import build_untrusted_definition

    return Contract.of(build_untrusted_definition(declaration))
