"""What requests may say. Anything else is refused, as is an Olostep option that we lack."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator, model_validator

from batchscraper.model.errors import InputError
from batchscraper.operations.served.content import FROM_THE_PAGE
from batchscraper.operations.served.items import Item, read_items, read_list
from batchscraper.operations.served.policy import CALLER_OPTIONS, ContractChoice, Terms
from batchscraper.operations.served.submit import Order, Submission
from batchscraper.service import params
from batchscraper.service.params import Word

_Globs = Annotated[list[Word], Field(max_length=50)]
_Metadata = Annotated[
    dict[Annotated[str, Field(max_length=40)], Annotated[str, Field(max_length=500)]],
    Field(max_length=50),
]


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )
    # Olostep's options that we cannot honour, each with what to do instead.
    unsupported: ClassVar[dict[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _refuse_unsupported(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("it must be a JSON object")
        for name, advice in cls.unsupported.items():
            if given.get(name):
                raise ValueError(f"the option {name} is not supported; {advice}")
        return {name: value for name, value in given.items() if name not in cls.unsupported}


class Parser(Strict):
    id: Word
    """The name of a registered contract."""


class LinksOnPage(Strict):
    unsupported = {"query_to_order_links_by": "links come in the page's order"}

    absolute_links: Literal[True] | None = True
    include_links: _Globs | None = None
    """Globs for the whole URL or its path, such as /blog/*."""
    exclude_links: _Globs | None = None


class Storage(Strict):
    expires_in: Annotated[str, Field(pattern=r"^([0-9]{1,5}d|never)$")] | None = None
    """Such as 7d. It is refused if the service keeps results for less."""


class Reading(Strict):
    parser: Parser | None = None
    contract: params.Contract = None
    main_content: params.MainContent = None

    @model_validator(mode="after")
    def _one_contract(self) -> Self:
        if self.parser and self.contract is not None:
            raise ValueError("give either parser or contract, not both")
        return self

    @property
    def contract_choice(self) -> ContractChoice:
        return self.parser.id if self.parser else self.contract


class Fetching(Reading):
    unsupported = {"country": "every request leaves from this machine"}

    formats: list[params.Format] | None = None
    """A batch prepares these while it runs; any other can still be retrieved."""
    links_on_page: LinksOnPage | None = None
    lane: params.Lane = None
    wait_for: params.WaitFor = None
    max_age: params.MaxAge = None
    force: params.Force = False
    metadata: _Metadata | None = None

    def _order(self, items: list[Item], webhook: str | None = None, **rest: Any) -> Order:
        links, link_filter = self.links_on_page, None
        formats = {"markdown", *(name for name in self.formats or () if name in FROM_THE_PAGE)}
        if links:
            formats.add("links")
            link_filter = {
                "include": links.include_links or [],
                "exclude": links.exclude_links or [],
            }
        made = {name: getattr(self, name, None) for name in CALLER_OPTIONS}
        return Order(
            items,
            self.contract_choice,
            made | {"formats": sorted(formats)},
            force=self.force,
            submission=Submission(webhook, self.metadata, link_filter),
            **rest,
        )


class NewBatch(Fetching):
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
    max_pages: int | None = None
    """Fetch at most this many pages."""
    max_time: float | None = None
    """Stop fetching after this many seconds."""
    idempotency_key: params.IdempotencyKey = None

    def order(self, key_in_header: str | None) -> Order:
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
        return self._order(items, self.webhook, name=self.name, idempotency_key=key)


class NewScrape(Fetching):
    unsupported = Fetching.unsupported | {
        "actions": "wait_for waits for an element, and nothing is clicked or typed",
        "llm_extract": "send a contract whose fields ask the model",
        "remove_class_names": "main_content leaves out menus and footers",
        "remove_images": "images stay in the Markdown, as links",
        "screen_size": "pages are rendered at one size",
        "transformer": "main_content, which is on, does that job",
        "wait_before_scraping": "wait_for waits for an element instead",
    }

    url_to_scrape: str = Field(validation_alias=AliasChoices("url_to_scrape", "url"))
    formats: list[params.Format] | None = None
    """Markdown unless given, and JSON too if a contract is."""
    remove_css_selectors: Literal["default", "none"] | None = None
    """none is main_content=false."""
    storage: Storage | None = None

    def order(self, terms: Terms) -> Order:
        lifetime = self.storage and self.storage.expires_in
        if lifetime and (lifetime == "never" or int(lifetime[:-1]) > terms.keep_days):
            raise InputError(f"storage: this service keeps results for {terms.keep_days:g} days.")
        if self.remove_css_selectors and self.main_content is None:
            self.main_content = self.remove_css_selectors == "default"
        return self._order(read_items([self.url_to_scrape]), name="single scrape", urgent=True)


class Retry(Strict):
    """With neither queues nor reasons: the delivery queue and the budget_exceeded rows."""

    queues: list[Word] = []
    reasons: list[Word] = []
    hosts: list[Word] = []


class ManyResults(Strict):
    url_hashes: list[Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")]] = Field(max_length=1000)
    batch_id: Word | None = None
    """Look in this batch, instead of the newest that has each URL."""
    markdown: bool = True


class ListQuery(Strict):
    cursor: params.Cursor | None = None
    limit: int = Field(50, ge=1, le=200)


class BatchQuery(Strict):
    wait: float = Field(0, ge=0, le=120)
    """Hold the answer for up to this many seconds, until the batch is finished."""


class ItemsQuery(Strict):
    status: params.StatusFilter = None
    reason: Word | None = None
    cursor: params.Cursor = 0
    limit: int = Field(100, ge=1)
    """A page has at most 1,000 items, and fewer if they are long."""
    markdown: bool = False
    """True puts each page's Markdown in its item."""


class RetrieveQuery(Strict):
    retrieve_id: Word
    """An item's retrieve_id, or a url_hash for that URL's newest row."""
    formats: list[params.Format] = ["html", "markdown", "json"]

    @field_validator("formats", mode="before")
    @classmethod
    def _split(cls, value: list[str]) -> list[str]:
        """Callers repeat the parameter, join its values with commas, or send a JSON array."""
        return [word.strip("[]\"' ") for part in value for word in part.split(",")]
