"""Every option, declared once. Spider arguments, flags, API fields and MCP arguments follow it.

A declaration is a type, a default, traits (see traits.py) and a docstring, which is its help.
"""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from batchscraper import __version__
from batchscraper.model import option_types as types
from batchscraper.model.actions import MAX_WAIT_MILLISECONDS, Actions, redact_actions
from batchscraper.model.errors import InputError
from batchscraper.model.formats import FORMATS
from batchscraper.model.headers import Header
from batchscraper.model.traits import Declaration, Trait, declaration_of, option
from batchscraper.model.urls import mask_passwords

USER_AGENT = f"batchscraper/{__version__} (fetches listed URLs only)"
RAMP_VALID_RATE = 0.8

_SOURCE = Trait.FIXED | Trait.LOCAL | Trait.CHECK
_REQUEST = Trait.CHECK | Trait.TRY | Trait.OPERATOR
_PACE = Trait.CHECK | Trait.OPERATOR
_MODEL = Trait.TRY | Trait.REPROCESS | Trait.OPERATOR
_IN_BROWSER = Trait.TRY | Trait.CALLER | Trait.RENDERS | Trait.NO_CACHE
_MANY = Trait.REPEATABLE | Trait.ADDITIVE


class _Group(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )


class _BatchOptions(_Group):
    """The options that say which batch this is."""

    urls: str | None = option(None, _SOURCE, "LIST")
    """A list file, - for standard input, or URLs written inline."""
    urls_from: str | None = option(None, _SOURCE, "URL")
    """The address of a remote list or sitemap, in place of urls."""
    url_column: str | None = option(None, Trait.FIXED | Trait.CHECK, "COLUMN")
    """The column with the URLs. Found from the values unless given."""
    encoding: types.Encoding | None = option(None, Trait.FIXED | Trait.CHECK | Trait.LOCAL, "NAME")
    """The list's code page, such as cp1250. Guessed unless given."""
    out: str | None = option(None, Trait.FIXED | Trait.LOCAL)
    """The output folder; output/<list name> unless given."""
    resume: bool | None = option(None, Trait.FIXED | Trait.LOCAL)
    """Resume the unfinished batch, or start a new one, whatever its age."""
    shard: types.Shard | None = option(None, Trait.FIXED | Trait.CHECK, "I/N")
    """i/n, counted from 1: only this share of the sites."""
    contract: str = option("page", Trait.FIXED | Trait.TRY | Trait.REPROCESS)
    """What one good row is: {contracts}, or the path of a contract file."""


class ReadingOptions(_Group):
    """The options that the reader gets. When one changes, stored pages are read again."""

    formats: types.Formats = option(("markdown",), Trait.REPEATABLE)
    """What to write for each page, separated by commas."""
    main_content: bool = option(True, Trait.CALLER)
    """False keeps the whole page in the Markdown, with its menus and footers."""

    @property
    def reading(self) -> dict[str, Any]:
        """These options as plain values. The order of the formats does not count."""
        values = self.model_dump(mode="json", include={*READING_OPTIONS})
        return values | {"formats": sorted(set(self.formats))}


class Options(ReadingOptions, _BatchOptions):
    """All the options of a run."""

    chunk_size: int = option(
        2000, Trait.REPROCESS | Trait.LASTING | Trait.CALLER, "N", ge=100, le=1_000_000
    )
    """The most characters in a chunk of the format chunks."""
    lane: types.Lane = option(
        "auto", Trait.TRY | Trait.OPERATOR | Trait.CALLER, caller_type=types.ServedLane
    )
    """How pages are fetched; auto renders only those that need it."""
    wait_for: str | None = option(None, _IN_BROWSER, "SELECTOR", min_length=1, max_length=1000)
    """A CSS selector that each page must show in the browser before it is read."""
    actions: Actions = option((), _IN_BROWSER | Trait.SECRET, "JSON", redact=redact_actions)
    """Steps to take in the browser first, as a JSON list: wait, click, fill_input, scroll, press
    and select."""
    wait_before_scraping: int = option(0, _IN_BROWSER, "MS", ge=0, le=MAX_WAIT_MILLISECONDS)
    """Milliseconds to wait in the browser once a page has loaded."""
    screen_size: types.ScreenSize | None = option(
        None, _IN_BROWSER, "WxH", caller_type=types.ScreenSize
    )
    """The browser's window: WIDTHxHEIGHT, desktop, tablet or mobile; 1280x800 unless given."""
    cdp_url: types.CdpUrl = option("http://127.0.0.1:9222", Trait.TRY | Trait.SECRET, "URL")
    """Where your own Chrome listens for remote debugging, for the lane my-browser."""
    concurrency: int = option(
        128, Trait.OPERATOR, "N", setting="CONCURRENT_REQUESTS", ge=1, le=4096
    )
    """Requests in flight over all hosts."""
    per_host: int = option(2, _PACE, "N", setting="CONCURRENT_REQUESTS_PER_DOMAIN", ge=1, le=4096)
    """Requests in flight per host."""
    delay: float = option(0.25, _PACE, "SECONDS", setting="DOWNLOAD_DELAY", ge=0, le=86400)
    """Seconds between the starts of two requests to one host."""
    timeout: float = option(30, _REQUEST, "SECONDS", setting="DOWNLOAD_TIMEOUT", gt=0, le=86400)
    """Seconds per attempt."""
    retries: int = option(2, Trait.TRY | Trait.OPERATOR, "N", setting="RETRY_TIMES", ge=0, le=20)
    """Further attempts after a delivery failure."""
    max_pages: int | None = option(None, Trait.BUDGET, "N", ge=1, le=10**9)
    """Fetch at most this many pages."""
    max_time: float | None = option(None, Trait.BUDGET, "SECONDS", gt=0, le=10**9)
    """Stop fetching after this many seconds."""
    max_age: float = option(0, Trait.OPERATOR | Trait.CALLER, "SECONDS", ge=0)
    """Seconds for which a stored success is used in place of a new fetch."""
    ramp: types.StageSizes = option((), metavar="N,N")
    """Stage sizes such as 20,100,1000; a stage below min_valid_rate stops the batch."""
    min_valid_rate: float | None = option(None, metavar="RATE", ge=0, le=1)
    """The share of valid rows that each stage and the run must reach; 0.8 for a ramp."""
    allow_private: types.Networks = option((), _REQUEST | _MANY | Trait.LASTING, "CIDRS")
    """Private networks that may be reached, as CIDRs separated by commas."""
    header: types.Headers = option(
        (), _REQUEST | _MANY | Trait.SECRET | Trait.CACHE_KEY, redact=types.redact_headers
    )
    """A request header, as 'Name: value' or 'HOST=Name: value'; one a line for several."""
    proxy: types.Proxy | None = option(
        None, _REQUEST | Trait.SECRET | Trait.CACHE_KEY, "URL", redact=types.redact_proxy
    )
    """An http:// proxy; HTTP_PROXY, HTTPS_PROXY and NO_PROXY unless given."""
    user_agent: str = option(
        USER_AGENT,
        _REQUEST | Trait.CACHE_KEY,
        "TEXT",
        setting="USER_AGENT",
        pattern=r"^[A-Za-z_-][ -~]*$",
    )
    """The User-Agent header. Its first word is the name looked up in robots.txt."""
    model_url: str | None = option(None, _MODEL, "URL")
    """An OpenAI-compatible endpoint, for a contract that asks a model: http://localhost:8080/v1."""
    model_name: str | None = option(None, _MODEL, "NAME")
    """The model to ask there. Its key, if it needs one, is in BATCHSCRAPER_MODEL_KEY."""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Options":
        """Raises InputError, naming each unknown or malformed option."""
        try:
            return cls.model_validate(dict(given))
        except ValidationError as error:
            raise InputError(" ".join(map(_error_message, error.errors()))) from None

    def uses(self, trait: Trait) -> bool:
        """Whether any option with this trait is set."""
        return any(getattr(self, name) for name in options_with(trait))

    @property
    def headers(self) -> list[Header]:
        return [Header.parse(text) for text in self.header]

    @property
    def needs_rendering(self) -> bool:
        from_browser = any(FORMATS[name].source == "browser" for name in self.formats)
        return from_browser or self.uses(Trait.RENDERS)

    @property
    def fetch_lane(self) -> types.Lane:
        """The lane in effect: only a browser can wait for a selector or take a screenshot."""
        return "browser" if self.lane == "auto" and self.needs_rendering else self.lane

    @property
    def is_staged(self) -> bool:
        """Whether pages are held back, to be released a stage or a budget at a time."""
        return bool(self.ramp or self.max_pages)

    @property
    def required_valid_rate(self) -> float | None:
        if self.min_valid_rate is None and self.ramp:
            return RAMP_VALID_RATE
        return self.min_valid_rate


OPTIONS: Mapping[str, Declaration] = {
    name: declaration_of(field) for name, field in Options.model_fields.items()
}
READING_OPTIONS = tuple(ReadingOptions.model_fields)


@cache
def options_with(traits: Trait) -> tuple[str, ...]:
    """The names of the options that have any of these traits, in the order declared."""
    implied = READING_OPTIONS if traits & (Trait.REPROCESS | Trait.LASTING) else ()
    return tuple(name for name, each in OPTIONS.items() if each.traits & traits or name in implied)


def _error_message(error: Any) -> str:
    name = str(error["loc"][0])
    if error["type"] == "extra_forbidden" and name not in OPTIONS:
        close = get_close_matches(name, OPTIONS, n=1)
        return f"Unknown option {name}" + (f"; did you mean {close[0]}?" if close else ".")
    is_secret = name in options_with(Trait.SECRET)
    if name == "actions" and len(place := error["loc"]) > 1:
        name += f", step {place[1] + 1}" + "".join(f", {key}" for key in place[3:])
    shown = "" if is_secret else f"={mask_passwords(str(error['input']))[:80]}"
    return f"Bad option {name}{shown}: {error['msg'].removeprefix('Value error, ')}."
