"""Every option of a run, defined once: each is a spider argument and a flag."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from ipaddress import ip_network
from itertools import pairwise
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from batchscraper import __version__
from batchscraper.model.errors import InputError
from batchscraper.model.headers import Header
from batchscraper.model.urls import mask_passwords

Format = Literal["markdown", "text", "html", "links", "tables", "screenshot"]
Lane = Literal["auto", "http", "browser", "my-browser"]

USER_AGENT = f"batchscraper/{__version__} (fetches listed URLs only)"
RAMP_VALID_RATE = 0.8


class Options(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    urls: str | None = None
    """A list file, - for standard input, or URLs written inline."""
    urls_from: str | None = None
    """The address of a remote list or sitemap, in place of urls."""
    url_column: str | None = None
    """The column with the URLs. Found from the values unless given."""
    out: str | None = None
    """The output folder; output/<list name> unless given."""
    resume: bool | None = None
    """Carry on the unfinished batch, or start a new one, whatever its age."""
    contract: str = "page"
    """What one good row is: page, article, product, or the path of a contract file."""
    formats: tuple[Format, ...] = ("markdown",)
    """What to write for each page, separated by commas."""
    main_content: bool = True
    """False keeps the whole page in the Markdown."""
    lane: Lane = "auto"
    """How pages are fetched; auto renders only those that need it."""
    wait_for: Annotated[str, Field(min_length=1, max_length=1000)] | None = None
    """A CSS selector that each page must show in the browser before it is read."""
    cdp_url: str = "http://127.0.0.1:9222"
    """Where your own Chrome listens for remote debugging, for the lane my-browser."""
    concurrency: Annotated[int, Field(ge=1, le=4096)] = 128
    """Requests in flight over all hosts."""
    per_host: Annotated[int, Field(ge=1, le=4096)] = 2
    """Requests in flight per host."""
    delay: Annotated[float, Field(ge=0, le=86400)] = 0.25
    """Seconds between the starts of two requests to one host."""
    timeout: Annotated[float, Field(gt=0, le=86400)] = 30
    """Seconds per attempt."""
    retries: Annotated[int, Field(ge=0, le=20)] = 2
    """Further attempts after a delivery failure."""
    max_pages: Annotated[int, Field(ge=1, le=10**9)] | None = None
    """Fetch at most this many pages."""
    max_time: Annotated[float, Field(gt=0, le=10**9)] | None = None
    """Stop fetching after this many seconds."""
    max_age: Annotated[float, Field(ge=0)] = 0
    """Seconds for which a stored success may stand in for a fetch."""
    ramp: tuple[Annotated[int, Field(ge=1, le=10**9)], ...] = ()
    """Stage sizes such as 20,100,1000; a stage below min_valid_rate stops the batch."""
    min_valid_rate: Annotated[float, Field(ge=0, le=1)] | None = None
    """The share of valid rows that each stage and the run must reach; 0.8 for a ramp."""
    allow_private: tuple[str, ...] = ()
    """Private networks that may be reached, as CIDRs separated by commas."""
    header: tuple[str, ...] = ()
    """A request header, as 'Name: value' or 'HOST=Name: value'; one a line for several."""
    proxy: str | None = None
    """An http:// proxy; HTTP_PROXY, HTTPS_PROXY and NO_PROXY unless given."""
    user_agent: Annotated[str, Field(pattern=r"^[A-Za-z_-][ -~]*$")] = USER_AGENT
    """The User-Agent header. Its first word is the name looked up in robots.txt."""
    model_url: str | None = None
    """An OpenAI-compatible endpoint, for a contract that asks a model: http://localhost:8080/v1."""
    model_name: str | None = None
    """The model to ask there. Its key, if it needs one, is in BATCHSCRAPER_MODEL_KEY."""
    shard: str | None = None
    """i/n, counted from 1: only this share of the sites."""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Options":
        """Raises InputError, naming each unknown or malformed option."""
        try:
            return cls.model_validate(dict(given))
        except ValidationError as error:
            raise InputError(" ".join(map(_complaint, error.errors()))) from None

    @property
    def headers(self) -> list[Header]:
        return [Header.parse(text) for text in self.header]

    @property
    def needs_rendering(self) -> bool:
        return bool(self.wait_for) or "screenshot" in self.formats

    @property
    def fetch_lane(self) -> Lane:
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

    @field_validator("formats", "ramp", "allow_private", mode="before")
    @classmethod
    def _split_at_commas(cls, value: Any) -> Any:
        parts = value if isinstance(value, list | tuple) else [value]
        return [word for part in parts for word in str(part).replace(",", " ").split()]

    @field_validator("header", mode="before")
    @classmethod
    def _split_into_lines(cls, value: Any) -> Any:
        return re.split(r"\r?\n", value.strip()) if isinstance(value, str) else value

    @field_validator("header")
    @classmethod
    def _check_headers(cls, value: tuple[str, ...]) -> tuple[str, ...]:
        for text in value:
            Header.parse(text)
        return value

    @field_validator("allow_private")
    @classmethod
    def _check_networks(cls, value: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(ip_network(network, strict=False)) for network in value)

    @field_validator("ramp")
    @classmethod
    def _check_ramp(cls, value: tuple[int, ...]) -> tuple[int, ...]:
        if any(later < earlier for earlier, later in pairwise(value)):
            raise ValueError("stages must not shrink, as in 20,100,1000")
        return value

    @field_validator("proxy")
    @classmethod
    def _check_proxy(cls, value: str | None) -> str | None:
        return value and proxy_url(value)

    @field_validator("cdp_url")
    @classmethod
    def _check_cdp_url(cls, value: str) -> str:
        """It is stored with the batch, so it may hold no secret."""
        address = f"127.0.0.1:{value}" if value.isdigit() else value
        parts = urlsplit(address if "://" in address else f"http://{address}")
        if "@" in value or parts.query:
            raise ValueError(
                "it takes no password or token; reach a remote Chrome through a tunnel"
            )
        schemes = ("http", "https", "ws", "wss")
        if parts.scheme not in schemes or not parts.hostname or parts.port == 0:
            raise ValueError("write it as http://127.0.0.1:9222")
        return parts.geturl()

    @field_validator("shard")
    @classmethod
    def _check_shard(cls, value: str | None) -> str | None:
        if value is None:
            return None
        form = re.fullmatch(r"(\d{1,6})/(\d{1,6})", value.strip())
        if not form or not 1 <= int(form[1]) <= int(form[2]):
            raise ValueError("write it as i/n, with i from 1 to n")
        return f"{int(form[1])}/{int(form[2])}"


def proxy_url(text: str) -> str:
    """Raises ValueError, without repeating the text, unless it is an HTTP proxy's address."""
    url = text if "://" in text else f"http://{text}"
    try:
        parts = urlsplit(url)
        usable = parts.scheme == "http" and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError("write a proxy as http://[user:password@]host:port")
    return url


def _complaint(error: Any) -> str:
    name = str(error["loc"][0])
    if error["type"] == "extra_forbidden":
        close = get_close_matches(name, Options.model_fields, n=1)
        return f"Unknown option {name}" + (f"; did you mean {close[0]}?" if close else ".")
    may_be_secret = name in ("header", "proxy", "cdp_url")
    shown = "" if may_be_secret else f"={mask_passwords(str(error['input']))[:80]}"
    return f"Bad option {name}{shown}: {error['msg'].removeprefix('Value error, ')}."
