"""The keys of a contract file, and what each may hold."""

import re
from collections.abc import Callable
from datetime import date
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)

from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.contracts.declared_actions import split_actions, stored_actions
from batchscraper.contracts.paths import steps_of
from batchscraper.contracts.patterns import matcher
from batchscraper.contracts.selectors import check_css, check_regex, check_xpath
from batchscraper.model.threshold import Threshold

Scalar = Literal[
    "text",
    "number",
    "integer",
    "price",
    "currency",
    "availability",
    "date",
    "datetime",
    "url",
    "boolean",
]
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


class DeclarationError(ValueError):
    """A mistake in a contract. The message starts with the key that is wrong."""


def _checked_by(check: Callable[[str], object]) -> AfterValidator:
    def validate(text: str) -> str:
        check(text)
        return text

    return AfterValidator(validate)


def _seconds(age: Any) -> Any:
    if not isinstance(age, str):
        return age
    if form := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd]?)", age.strip()):
        return float(form[1]) * _SECONDS[form[2] or "s"]
    raise ValueError('write seconds, or an age such as "30m", "12h" or "7d"')


def _limit(limit: Any) -> Any:
    if isinstance(limit, bool) or not isinstance(limit, int | float | str | date):
        raise ValueError("write a number, a date, another field's name, or input.COLUMN")
    return limit.isoformat() if isinstance(limit, date) else limit


def _change(limit: Any) -> str | None:
    if limit is None:
        return None
    if not Threshold.parse(str(limit)):
        raise ValueError('write a percentage such as "50%", or an amount such as 20')
    return str(limit).strip()


_Text = Annotated[str, Field(min_length=1)]
_Name = Annotated[str, Field(min_length=1, max_length=100)]
_OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Paths = Annotated[list[Annotated[_Text, _checked_by(steps_of)]], _OneOrMore]
if TYPE_CHECKING:
    _BuiltInName = str
else:
    _BuiltInName = Literal[tuple(BUILT_IN)]
_Limit = Annotated[int | float | str | None, BeforeValidator(_limit)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            raise ValueError("this must be a table of keys and values")
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table:
            if key not in known:
                close = get_close_matches(str(key), known, n=1)
                hint = f"did you mean {close[0]}?" if close else f"use {', '.join(known)}"
                raise ValueError(f"unknown key {str(key)[:80]}; {hint}")
        return table


_Fields = dict[
    _Name,
    Annotated[
        "FieldDeclaration",
        BeforeValidator(lambda field: {"css": field} if isinstance(field, str | list) else field),
    ],
]


class FieldDeclaration(_Table):
    """One field as the user wrote it: its type, its selectors and how to read the match."""

    type: Literal[Scalar, "list", "group"] | None = None
    of: Scalar | None = None
    css: Annotated[list[Annotated[_Text, _checked_by(check_css)]], _OneOrMore] = []
    xpath: Annotated[list[Annotated[_Text, _checked_by(check_xpath)]], _OneOrMore] = []
    structured: _Paths = []
    json_paths: _Paths = Field([], alias="json")
    attr: _Text | None = None
    regex: Annotated[_Text, _checked_by(check_regex)] | None = None
    decimal: Literal[".", ","] | None = None
    date_format: _Text | None = None
    default: JsonValue = None
    required: bool | None = None
    description: str | None = None
    fields: _Fields = {}

    @model_validator(mode="after")
    def _infer_type(self) -> Self:
        self.type = self.type or ("group" if self.fields else "list" if self.of else None)
        if self.fields and self.type == "list":
            self.type = "group"
        if bool(self.fields) != (self.type == "group"):
            raise ValueError('the type "group" and the key fields go together')
        if self.of and self.type != "list":
            raise ValueError('the key of goes with the type "list"')
        return self


class RuleDeclaration(_Table):
    """The business rules for one field."""

    min: _Limit = None
    max: _Limit = None
    above: _Limit = None
    below: _Limit = None
    max_change: Annotated[str | None, BeforeValidator(_change)] = None
    min_length: Annotated[int, Field(ge=0)] | None = None
    max_length: Annotated[int, Field(ge=0)] | None = None
    one_of: list[JsonValue] | None = None
    pattern: Annotated[_Text, _checked_by(matcher)] | None = None
    not_empty: bool | None = None
    needs: Annotated[list[str], _OneOrMore] | None = None


class Declaration(_Table):
    """A whole contract as the user wrote it."""

    name: _Name | None = None
    schema_version: _Name = "1"
    description: str | None = None
    extends: _BuiltInName | None = None
    max_age: Annotated[float, Field(gt=0), BeforeValidator(_seconds)] | None = None
    python: _Text | None = None
    ask_model: bool | list[_Name] = False
    json_schema: dict[str, JsonValue] | None = Field(None, alias="schema")
    fields: _Fields = {}
    actions: dict[str, Annotated[Any, AfterValidator(stored_actions)]] = {}
    sites: dict[_Text, _Fields] = {}
    rules: dict[_Text, RuleDeclaration] = {}

    @classmethod
    def parse(cls, table: Any) -> "Declaration":
        try:
            return cls.model_validate(split_actions(table))
        except ValidationError as error:
            raise DeclarationError("; ".join(map(_error_message, error.errors()[:5]))) from None


def _error_message(error: Any) -> str:
    place = ".".join(str(step)[:100] for step in error["loc"] if step and not isinstance(step, int))
    message: str = error["msg"].removeprefix("Value error, ")
    if place.startswith("sites.") and "unknown key" in message:
        message += '; a host needs quotes, as in [sites."shop.example"]'
    key = place.partition(".")[2]
    if key in Declaration.model_fields and "must be a table" in message:
        message = f"move {key} to the top of the file, above the first [table]"
    return f"{place}: {message}" if place else message
