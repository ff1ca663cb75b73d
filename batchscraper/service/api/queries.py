"""Query strings. Unknown parameters are refused."""

from pydantic import (
    Field,
    field_validator,
)

from batchscraper.service import params
from batchscraper.service.api.fields import Strict
from batchscraper.service.params import Word


class ListQuery(Strict):
    """A page of the list of batches."""

    cursor: params.Cursor | None = None
    limit: int = Field(50, ge=1, le=200)


class BatchQuery(Strict):
    """The query of a batch's status."""

    wait: float = Field(0, ge=0, le=120)
    """Hold the answer for up to this many seconds, until the batch is finished."""


class ItemsQuery(Strict):
    """A filter and a page of a batch's rows."""

    status: params.StatusFilter = None
    reason: Word | None = None
    cursor: params.Cursor = 0
    limit: int = Field(100, ge=1)
    """A page has at most 1,000 items, and fewer if they are long."""
    markdown: bool = False
    """True puts each page's Markdown in its item."""


class RetrieveQuery(Strict):
    """One result, and the formats to return it in."""

    retrieve_id: Word
    """An item's retrieve_id, or a url_hash for that URL's newest row."""
    formats: list[params.Format] = Field(["html", "markdown", "json"])

    @field_validator("formats", mode="before")
    @classmethod
    def _split(cls, value: list[str]) -> list[str]:
        """Callers repeat the parameter, join its values with commas, or send a JSON array."""
        return [word.strip("[]\"' ") for part in value for word in part.split(",")]
