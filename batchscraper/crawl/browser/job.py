"""What the browser is asked to do, and what it answers. Nothing here imports Playwright."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from batchscraper.model.actions import Action
from batchscraper.model.capture import Redirect

Event = dict[str, Any]  # of the DevTools protocol


@dataclass(slots=True)
class Document:
    """A response in the main frame, or the page that scripts have made of one."""

    url: str
    status: int
    headers: list[tuple[str, str]]
    body: bytes = b""  # decompressed
    redirects: list[Redirect] = field(default_factory=list)  # that led to it in the browser
    screenshot: bytes | None = None
    more: str | None = None  # see MORE_HEADER

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key.lower() == name), "")

    @property
    def is_html(self) -> bool:
        media_type = self.header("content-type").partition(";")[0].strip().lower()
        return media_type in ("text/html", "application/xhtml+xml", "")

    @property
    def is_download(self) -> bool:
        return self.header("content-disposition").strip().lower().startswith("attachment")


@dataclass(frozen=True, slots=True)
class Job:
    """One page to render, with its limits, cookies and headers."""

    url: str
    seconds: float
    is_users_browser: bool
    wait_for: str | None
    wait_seconds: float
    actions: tuple[Action, ...]
    screen: tuple[int, int] | None
    wants_screenshot: bool
    first: Document | None  # the response to `url`, if it has been fetched plainly
    cookies: list[dict[str, object]]
    headers: dict[str, str]  # the user's, for `headers_origin` alone
    headers_origin: str
    # Both return when the URL may be requested, and raise PageError if it may not.
    admit_page: Callable[[str, list[Redirect]], Awaitable[None]]
    admit_frame: Callable[[str], Awaitable[None]]
