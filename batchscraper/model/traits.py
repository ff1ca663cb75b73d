"""What an option's declaration can say about it, beyond its type, default and help."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any

from pydantic import Field
from pydantic.fields import FieldInfo


class Trait(Flag):
    """Who accepts an option, and how it is treated. `run` and the spider accept them all."""

    NONE = 0

    CHECK = auto()  # a flag of `check`
    TRY = auto()  # a flag of `contract try`
    REPROCESS = auto()  # a flag of `reprocess`, as every reading option is
    OPERATOR = auto()  # a flag of `serve` and `mcp`
    CALLER = auto()  # a field of the API's batches and scrapes, and an argument of the MCP tools
    BUDGET = auto()  # a field of the API's batches only
    FIXED = auto()  # identifies the batch, so `retry` does not accept it

    REPEATABLE = auto()  # its flag may be given several times
    ADDITIVE = auto()  # a retry's values are added to the batch's own
    LASTING = auto()  # a retry's value stays with the batch, as every reading option's does
    LOCAL = auto()  # belongs to one command: not stored, and not sent to Scrapyd nodes
    SECRET = auto()  # never repeated in a message; `redact` keeps it out of the ledger

    RENDERS = auto()  # when set, pages are fetched in a browser
    CACHE_KEY = auto()  # only fetches with the same value are cache hits for each other
    NO_CACHE = auto()  # when set, no stored fetch is used


# Takes a value in its JSON form. Returns the part to store (None for nothing), and a label for
# each secret that was left out.
Redact = Callable[[Any], tuple[Any, list[str]]]


@dataclass(frozen=True, slots=True)
class Declaration:
    """An option's traits, kept in the metadata of its pydantic field."""

    traits: Trait
    metavar: str | None  # names the value in --help; the option's name unless given
    setting: str | None  # the Scrapy setting that gives its default
    redact: Redact | None
    caller_type: Any  # what callers of the service may send, where that differs from its type


def option(
    default: Any,
    traits: Trait = Trait.NONE,
    metavar: str | None = None,
    *,
    setting: str | None = None,
    redact: Redact | None = None,
    caller_type: Any = None,
    **limits: Any,
) -> Any:
    """Declare an option. `limits` are those of pydantic's Field, such as ge and max_length."""
    field: FieldInfo = Field(default, **limits)
    field.metadata.append(Declaration(traits, metavar, setting, redact, caller_type))
    return field


def declaration_of(field: FieldInfo) -> Declaration:
    return next(each for each in field.metadata if isinstance(each, Declaration))
