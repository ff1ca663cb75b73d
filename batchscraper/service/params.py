"""The types of the parameters that the HTTP API and the MCP tools share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, WithJsonSchema

from batchscraper.model.formats import SERVED_FORMATS
from batchscraper.model.option_types import ServedLane
from batchscraper.model.options import OPTIONS, Options
from batchscraper.operations.served.items import MAX_ITEMS

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[SERVED_FORMATS]

Word = Annotated[str, Field(min_length=1, max_length=200)]
Cursor = Annotated[int, Field(ge=0, lt=2**63)]
StatusFilter = Annotated[
    Literal[
        "completed", "failed", "success", "partial", "invalid", "blocked", "rejected",
        "budget_exceeded", "pending",
    ]
    | None,
    Field(description="completed is success, failed is every other ending; the rest are exact."),
]  # fmt: skip
Contract = Annotated[
    str | dict[str, Any] | None,
    Field(description="The fields to extract: a registered contract's name, or a declaration."),
]
Force = Annotated[bool, Field(description="Fetch again, even if the page is cached or in flight.")]
RetryLane = Annotated[ServedLane | None, Field(description="Another lane for the batch.")]
IdempotencyKey = Annotated[
    Word | None, Field(description="The same request with the same key makes no second batch.")
]
PageUrl = Annotated[
    str, Field(min_length=1, max_length=8192, description="A URL, or its url_hash.")
]
Fields = Annotated[list[Word], Field(max_length=200, description="Only these fields of data.")]
Since = Annotated[
    Word | None, Field(description="From a date or time (UTC), or an age such as 7d.")
]
ChangesOnly = Annotated[bool, Field(description="Only rows that differ from the one before.")]
Against = Annotated[
    Word | None, Field(description="The other batch. Default: the same list's previous one.")
]
Kinds = Annotated[
    list[Literal["new", "changed", "gone", "unknown", "unchanged"]],
    Field(description="The kinds to list. Default: new, changed and gone; with url, any."),
]
MinChange = Annotated[
    Word | None, Field(description='Ignore a number that moved by less: "5%", or "0.50".')
]
DiffCursor = Annotated[int, Field(gt=-(2**63), lt=2**63)]

# Items are validated one by one, later, so that a bad one fails only itself.
Items = Annotated[
    list[Any],
    Field(description=f"Up to {MAX_ITEMS:,} URLs, or objects with url, custom_id and metadata."),
    WithJsonSchema(
        {
            "type": "array",
            "items": {
                "anyOf": [
                    {"type": "string"},
                    {
                        "type": "object",
                        "properties": {
                            "url": {"type": "string"},
                            "custom_id": {"type": "string"},
                            "metadata": {"type": "object"},
                        },
                        "required": ["url"],
                    },
                ]
            },
        }
    ),
]


def option_params(names: Iterable[str]) -> dict[str, Any]:
    """The type of each option as a parameter. None, its default, leaves the service's value."""
    return {name: _option_param(name) for name in names}


def _option_param(name: str) -> Any:
    field, declared = Options.model_fields[name], OPTIONS[name]
    kind: Any = declared.caller_type or field.annotation
    limits = [each for each in field.metadata if each is not declared]
    if limits and not declared.caller_type:
        kind = Annotated[kind, *limits]
    return Annotated[kind | None, Field(description=field.description)]
