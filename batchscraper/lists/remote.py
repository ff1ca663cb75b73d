"""Downloads the list that urls_from names: a file, a sitemap, or all the sitemaps of an index."""

import re
import time
from collections.abc import Iterator
from io import BytesIO
from urllib.parse import urlsplit

from batchscraper.lists.formats import read_entries
from batchscraper.lists.layout import Layout
from batchscraper.lists.limits import (
    MAX_DOWNLOAD_BYTES,
    MAX_REMOTE_SECONDS,
    MAX_SITEMAP_DEPTH,
    MAX_SITEMAPS,
    ListError,
    too_large,
)
from batchscraper.lists.sitemaps import SitemapIndex
from batchscraper.model.entry import SITEMAP_ERROR, Entry
from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError, outcome_of_status
from batchscraper.model.urls import Target, mask_passwords, resolve, without_credentials
from batchscraper.net.addresses import AddressGuard, grants_for
from batchscraper.net.client import Client, Response
from batchscraper.net.robots import as_utf8

_SITEMAP_LINE = re.compile(r"^[ \t\ufeff]*sitemap[ \t]*:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)
_SUFFIXES = {"text/csv": ".csv", "text/tab-separated-values": ".tsv"}
_LONGEST_WAIT = 60


class _LimitError(ListError):
    """The whole list is past a limit, so no further sitemap can be read."""


class RemoteList:
    """A list at an http or https address, read with retries and under one deadline."""

    def __init__(self, address: Target, options: Options) -> None:
        self.layout = Layout()
        self._address = address
        self._options = options
        # The user typed this host, so it may be private. What its list names may not.
        self._client = Client(
            options, AddressGuard(options.allow_private, grants_for(address.host))
        )
        self._home = address.url
        self._seen = {address.normalized}
        self._deadline = time.monotonic() + MAX_REMOTE_SECONDS

    def entries(self) -> Iterator[Entry]:
        """Raises ListError if the list is not whole. A sitemap that fails is an entry instead."""
        try:
            yield from self._entries_of(self._first_response(), depth=0)
        except PageError as error:
            raise ListError(_cause(error)) from None

    def _first_response(self) -> Response:
        try:
            return self._download(self._home)
        except PageError as error:
            no_https = error.outcome.reason in ("connection_error", "tls_error")
            if not (self._address.scheme_guessed and no_https):
                raise
        self._home = self._home.replace("https", "http", 1)
        return self._download(self._home)

    def _entries_of(self, response: Response, depth: int) -> Iterator[Entry]:
        path = urlsplit(response.url).path
        if path == "/robots.txt":
            sitemaps = _SITEMAP_LINE.findall(as_utf8(response.body).decode(errors="replace"))
        else:
            media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
            name = path + _SUFFIXES.get(media_type, "")
            try:
                column, encoding = self._options.url_column, self._options.encoding
                yield from read_entries(BytesIO(response.body), name, column, self.layout, encoding)
                return
            except SitemapIndex as index:
                sitemaps = index.sitemaps
        if depth == MAX_SITEMAP_DEPTH:
            raise ListError(f"its sitemap indexes are nested more than {MAX_SITEMAP_DEPTH} deep")
        entries = self._entries_of_sitemaps(self._unseen(response.url, sitemaps), depth + 1)
        for position, entry in enumerate(entries, 1):
            yield entry._replace(line=position)

    def _unseen(self, base: str, sitemaps: list[str]) -> list[Target | str]:
        """A sitemap that is no URL stays as it is written."""
        found: list[Target | str] = []
        for written in sitemaps:
            try:
                target = resolve(base, written)
            except PageError:
                found.append(written)
            else:
                if target.normalized not in self._seen:
                    self._seen.add(target.normalized)
                    found.append(target)
            if max(len(self._seen) - 1, len(sitemaps)) > MAX_SITEMAPS:
                raise _LimitError(f"it names more than {MAX_SITEMAPS:,} sitemaps; read one of them")
        return found

    def _entries_of_sitemaps(self, sitemaps: list[Target | str], depth: int) -> Iterator[Entry]:
        for sitemap in sitemaps:
            if isinstance(sitemap, str):
                yield _unread(sitemap, "it is not an http or https URL")
                continue
            self._wait(self._options.delay)
            try:
                yield from self._entries_of(self._download(sitemap.url), depth)
            except _LimitError:
                raise
            except (PageError, ListError) as error:
                cause = _cause(error) if isinstance(error, PageError) else str(error)
                yield _unread(without_credentials(sitemap.url), cause)

    def _download(self, url: str) -> Response:
        attempt = 0
        while True:
            retry_after = ""
            try:
                response = self._client.get(url, limit=MAX_DOWNLOAD_BYTES, home=self._home)
                retry_after = response.headers.get("retry-after", "")
                return _checked(response)
            except PageError as error:
                if not error.outcome.is_retried or attempt == self._options.retries:
                    raise
            pause = float(retry_after) if retry_after.isdecimal() else 2**attempt / 2
            self._wait(min(pause, _LONGEST_WAIT))
            attempt += 1

    def _wait(self, seconds: float) -> None:
        if time.monotonic() + seconds > self._deadline:
            raise _LimitError(f"reading it takes more than {MAX_REMOTE_SECONDS // 60} minutes")
        time.sleep(seconds)


def _unread(url: str, cause: str) -> Entry:
    return Entry(0, url, input={SITEMAP_ERROR: cause})


def _checked(response: Response) -> Response:
    if 300 <= response.status < 400:
        raise ListError("its redirects do not end at a list")
    if outcome := outcome_of_status(response.status, response.headers):
        raise PageError(outcome)
    if not response.whole:
        raise too_large("the download", MAX_DOWNLOAD_BYTES)
    return response


def _cause(error: PageError) -> str:
    detail = (error.outcome.detail or "").removesuffix(".")
    detail = detail.replace("the URL or take it off the list", "the address")
    detail = detail.replace("retry with --allow-private", "run again with --allow-private")
    return "t" + detail[1:] if detail.startswith("The ") else detail


def shown_address(url: str) -> str:
    """A URL for messages, without its query, which may hold a token or a signature."""
    address, has_query, _ = mask_passwords(url[:8192]).partition("?")
    return address[:200] + ("?..." if has_query else "")
