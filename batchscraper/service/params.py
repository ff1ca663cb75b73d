"""The values that callers may send, over HTTP and MCP alike."""

from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema

from batchscraper.operations.served.items import MAX_ITEMS

Word = Annotated[str, Field(min_length=1, max_length=200)]
Cursor = Annotated[int, Field(ge=0, lt=2**63)]
Format = Literal["markdown", "json", "text", "html", "links", "tables"]
Lane = Annotated[
    Literal["auto", "http", "browser"] | None,
    Field(description="How pages are fetched; auto renders only those that need it."),
]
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
MaxAge = Annotated[
    float | None,
    Field(ge=0, description="Seconds for which a stored success may stand in for a fetch."),
]
Force = Annotated[bool, Field(description="Fetch anew, whatever is stored or in flight.")]
MainContent = Annotated[bool | None, Field(description="False keeps menus and footers too.")]
WaitFor = Annotated[
    Annotated[str, Field(min_length=1, max_length=1000)] | None,
    Field(description="A CSS selector that the page must show in a browser before it is read."),
]
IdempotencyKey = Annotated[
    Word | None, Field(description="The same request with the same key makes no second batch.")
]

# Items are judged one by one, later, so that a bad one fails only itself.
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
