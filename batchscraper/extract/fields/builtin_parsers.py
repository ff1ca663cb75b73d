"""Finds and runs the parser that a built-in contract names."""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name

from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.parsed import Parsed

Parser = Callable[[PageContext, Parsed], None]


@cache
def built_in_parser(contract: str) -> Parser:
    """The parser of a built-in contract. Raises LookupError for one that this version lacks.

    It is imported on first use, since its patterns take time to compile.
    """
    if contract not in BUILT_IN:
        raise LookupError(f"this version has no built-in contract {contract}")
    parser: Parser = resolve_name(BUILT_IN[contract].parser)
    return parser


def built_in_result(contract: str, context: PageContext) -> Parsed:
    """What a built-in contract's parser finds on the page. It runs once, however often asked."""
    if contract not in context.built_in:
        built_in_parser(contract)(context, context.built_in.setdefault(contract, Parsed()))
    return context.built_in[contract]
