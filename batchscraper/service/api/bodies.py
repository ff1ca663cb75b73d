"""Request bodies. Unknown fields are refused, as are Olostep's that we lack."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AliasChoices,
    Field,
    model_validator,
)

from batchscraper.model.errors import InputError
from batchscraper.model.formats import FILE_FORMATS
from batchscraper.model.options import options_with
from batchscraper.model.traits import Trait
from batchscraper.operations.served.items import Item, read_items, read_list
from batchscraper.operations.served.policy import ContractChoice, Policy
from batchscraper.operations.served.request import Submission, SubmitRequest
from batchscraper.service import params
from batchscraper.service.api.fields import BudgetFields, CallerFields, ReadingFields, Strict
from batchscraper.service.params import Word

_Globs = Annotated[list[Word], Field(max_length=50)]
_Metadata = Annotated[
    dict[Annotated[str, Field(max_length=40)], Annotated[str, Field(max_length=500)]],
    Field(max_length=50),
]


class Parser(Strict):
    """Olostep's way to name a contract."""

    id: Word
    """The name of a registered contract."""


class LinksOnPage(Strict):
    """Asks for each page's links, and filters them."""

    unsupported: ClassVar[dict[str, str]] = {
        "query_to_order_links_by": "links come in the page's order"
    }

    absolute_links: Literal[True] | None = True
    include_links: _Globs | None = None
    """Globs for the whole URL or its path, such as /blog/*."""
    exclude_links: _Globs | None = None


class Storage(Strict):
    """How long a result must be kept."""

    expires_in: Annotated[str, Field(pattern=r"^([0-9]{1,5}d|never)$")] | None = None
    """Such as 7d. It is refused if the service keeps results for less."""


class Reading(ReadingFields):
    """How pages are read: the contract, and the options that change the reading."""

    parser: Parser | None = None
    contract: params.Contract = None

    @model_validator(mode="after")
    def _one_contract(self) -> Self:
        if self.parser and self.contract is not None:
            raise ValueError("give either parser or contract, not both")
        return self

    @property
    def contract_choice(self) -> ContractChoice:
        return self.parser.id if self.parser else self.contract

    @property
    def options(self) -> dict[str, Any]:
        """The declared options among the fields; None where the caller gave no value."""
        return self.model_dump(mode="json", include={*options_with(Trait.CALLER | Trait.BUDGET)})


class _Fetching(CallerFields, Reading):
    """The fields that batches and single scrapes share."""

    unsupported: ClassVar[dict[str, str]] = {"country": "every request leaves from this machine"}

    formats: list[params.Format] | None = None
    """A batch prepares these while it runs; any other can still be retrieved."""
    links_on_page: LinksOnPage | None = None
    force: params.Force = False
    metadata: _Metadata | None = None

    def _request(self, items: list[Item], webhook: str | None = None, **rest: Any) -> SubmitRequest:
        links, link_filter = self.links_on_page, None
        formats = {"markdown", *(name for name in self.formats or () if name in FILE_FORMATS)}
        if links:
            formats.add("links")
            link_filter = {
                "include": links.include_links or [],
                "exclude": links.exclude_links or [],
            }
        return SubmitRequest(
            items,
            self.contract_choice,
            self.options | {"formats": sorted(formats)},
            force=self.force,
            submission=Submission(webhook, self.metadata, link_filter),
            **rest,
        )


class NewBatch(BudgetFields, _Fetching):
    """A batch to submit."""

    items: params.Items | None = None
    list_text: str | None = Field(None, alias="list")
    """In place of items: the text of a list file, such as one URL a line, or CSV."""
    url_column: Word | None = None
    """The column of `list` with the URLs. Found from the values unless given."""
    name: Word | None = None
    webhook: Annotated[str, Field(max_length=2000)] | None = Field(
        None, validation_alias=AliasChoices("webhook", "webhook_url")
    )
    """Gets a signed batch.completed event."""
    idempotency_key: params.IdempotencyKey = None

    def to_request(self, key_in_header: str | None) -> SubmitRequest:
        """Reads every item, so it belongs in a thread."""
        if self.items is not None and self.list_text is None and not self.url_column:
            items = read_items(self.items)
        elif self.items is None and self.list_text is not None:
            items = read_list(self.list_text, self.url_column)
        else:
            raise InputError("Give either items, or the text of a list with its url_column.")
        if len({key_in_header, self.idempotency_key} - {None}) > 1:
            raise InputError("The header Idempotency-Key and idempotency_key differ; send one.")
        key = key_in_header or self.idempotency_key
        return self._request(items, self.webhook, name=self.name, idempotency_key=key)


class NewScrape(_Fetching):
    """One URL to fetch now."""

    unsupported: ClassVar[dict[str, str]] = _Fetching.unsupported | {
        "llm_extract": "send a contract whose fields ask the model",
        "remove_class_names": "main_content leaves out menus and footers",
        "remove_images": "images stay in the Markdown, as links",
        "transformer": "main_content, which is on, does that job",
    }

    url_to_scrape: str = Field(validation_alias=AliasChoices("url_to_scrape", "url"))
    formats: list[params.Format] | None = None
    """Markdown unless given, and JSON too if a contract is."""
    remove_css_selectors: Literal["default", "none"] | None = None
    """none is main_content=false."""
    storage: Storage | None = None

    def to_request(self, policy: Policy) -> SubmitRequest:
        lifetime = self.storage and self.storage.expires_in
        if lifetime and (lifetime == "never" or int(lifetime[:-1]) > policy.keep_days):
            raise InputError(f"storage: this service keeps results for {policy.keep_days:g} days.")
        scrape = self
        if self.remove_css_selectors and self.options["main_content"] is None:
            scrape = self.model_copy(update={"main_content": self.remove_css_selectors != "none"})
        return scrape._request(read_items([self.url_to_scrape]), name="single scrape", urgent=True)


class Retry(Strict):
    """The rows to fetch again. By default, the delivery queue and the budget_exceeded rows."""

    queues: list[Word] = Field([])
    reasons: list[Word] = Field([])
    hosts: list[Word] = Field([])
    lane: params.RetryLane = None


class ManyResults(Strict):
    """The URLs whose rows to return."""

    url_hashes: list[Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")]] = Field(max_length=1000)
    batch_id: Word | None = None
    """Look in this batch, instead of the newest that has each URL."""
    markdown: bool = True
