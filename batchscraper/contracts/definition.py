"""The stored form of a contract: plain JSON that needs no other file."""

from typing import Any, Final, NotRequired, TypedDict

Schema = dict[str, Any]
Rule = dict[str, Any]  # the keys of declaration.RuleDeclaration


class Field(TypedDict, total=False):
    """How one value is found and read. docs/contracts.md explains each key."""

    type: str
    of: str
    css: list[str]
    xpath: list[str]
    structured: list[str]
    json: list[str]
    attr: str
    regex: str
    decimal: str
    date_format: str
    default: Any
    description: str
    fields: dict[str, "Field"]
    shape: Schema  # in place of a type, for a property that only the user's schema describes


class Function(TypedDict):
    """A user's Python parser, stored with its source."""

    file: str  # the name alone, for error messages
    name: str
    source: str


class Definition(TypedDict):
    """A whole contract: its parser, columns, schemas and rules."""

    name: str
    schema_version: str
    parser: str | None  # the built-in contract whose parser runs first
    columns: list[str]
    required: list[str]
    schemas: list[Schema]  # the data must pass each
    rules: dict[str, Rule]  # by field; "reviews.stars" for a field of a group
    fields: NotRequired[dict[str, Field]]
    sites: NotRequired[dict[str, dict[str, Field]]]
    function: NotRequired[Function]
    actions: NotRequired[dict[str, list[dict[str, Any]]]]  # by site; "" for every site
    max_age: NotRequired[float]
    ask_model: NotRequired[list[str]]  # the fields that a language model may fill
    omit_if_null: NotRequired[list[str]]  # where the user's schema allows no null


SELECTORS: Final = ("css", "xpath", "structured", "json")
