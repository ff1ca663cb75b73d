"""Follows redirects through the scheduler, so each hop meets its own host's limits and rules."""

import re
from contextlib import suppress

from scrapy import Request
from scrapy.http import Response
from w3lib.html import get_meta_refresh

from batchscraper.crawl.downloader.fetch import Fetch, fetch_of
from batchscraper.crawl.downloader.hops import REDIRECT_KEY, remove_secrets
from batchscraper.crawl.downloader.requests import moved_to
from batchscraper.model.compression import peek
from batchscraper.model.limits import MAX_REDIRECTS
from batchscraper.model.outcomes import REDIRECT_STATUSES, PageError, failed, rejected
from batchscraper.model.urls import origin_of, parse_target, resolve, without_credentials
from batchscraper.net.robots import MAX_ROBOTS_REDIRECTS

# A later refresh is no redirect: the page has something to be read first.
_MAX_REFRESH_SECONDS = 2
_HEAD_BYTES = 8192
_REFRESH_HEADER = re.compile(rb"""([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)


class RedirectsMiddleware:
    """Turns a redirect or a quick refresh into the next request, and records it."""

    def process_response(self, request: Request, response: Response) -> Response | Request:
        if not (fetch := fetch_of(request)):
            return _follow_for_plugin(request, response)
        if fetch.download.lane != "http":  # a browser has followed its own
            return response
        _note_final_url(fetch, request, response)
        if response.status in REDIRECT_STATUSES and (location := response.headers.get("Location")):
            return _follow(request, response, fetch, location)
        if response.status == 200 and fetch.is_page and (refresh := _refresh_target(response)):
            return _follow(request, response, fetch, refresh)
        return response


def _note_final_url(fetch: Fetch, request: Request, response: Response) -> None:
    """A project's handler may have followed redirects, or a middleware fetched another URL."""
    if response.url.partition("#")[0] != request.url.partition("#")[0]:
        with suppress(PageError):
            download, url = fetch.download, without_credentials(parse_target(response.url).url)
            if not download.response or download.response.url != response.url:
                download.note_chosen(url)
            download.is_adopted |= url != download.url
            download.url = url


def _follow_for_plugin(request: Request, response: Response) -> Response | Request:
    """For `engine.download_async()`, with the meta keys of Scrapy's own middleware."""
    meta, location = request.meta, response.headers.get("Location")
    is_handled = response.status in meta.get("handle_httpstatus_list", ())
    wants_it = is_handled or meta.get("handle_httpstatus_all") or meta.get("dont_redirect")
    if wants_it or response.status not in REDIRECT_STATUSES or not location:
        return response
    visited = [*meta.get("redirect_urls", ()), request.url]
    _check_length(len(visited), MAX_REDIRECTS)
    hop = _redirected(request, response, request.url, location)
    hop.meta.update(redirect_urls=visited, redirect_times=len(visited))
    if origin_of(hop.url) != origin_of(request.url):
        remove_secrets(hop, request, is_redirect=True)
    return hop


def _follow(request: Request, response: Response, fetch: Fetch, location: str | bytes) -> Request:
    here = without_credentials(fetch.download.url)
    fetch.download.redirects.append({"url": here, "status": response.status})
    limit = MAX_REDIRECTS if fetch.is_page else MAX_ROBOTS_REDIRECTS
    _check_length(len(fetch.download.redirects), limit)
    hop = _redirected(request, response, here, location)
    hop.meta[REDIRECT_KEY] = True
    return hop


def _check_length(redirects: int, limit: int) -> None:
    if redirects > limit:
        detail = f"The URL redirects more than {limit} times; check it in a browser."
        raise PageError(failed("too_many_redirects", detail))


def _redirected(request: Request, response: Response, here: str, location: str | bytes) -> Request:
    try:
        url = resolve(here, location).url
    except PageError:
        detail = "The URL redirects to an address that is not a valid http or https URL."
        raise PageError(rejected("invalid_url", detail)) from None
    if "#" not in url and (fragment := here.partition("#")[2]):
        url += f"#{fragment}"
    hop = moved_to(request, without_credentials(url))
    if hop.method != "GET" and response.status not in (307, 308):
        hop = hop.replace(method="GET", body=b"")
        hop.headers.pop(b"Content-Type", None)
    return hop


def _refresh_target(response: Response) -> str | None:
    with suppress(ValueError, PageError):
        seconds, url = _refresh_of(response)
        if url and seconds is not None and seconds <= _MAX_REFRESH_SECONDS:
            return url if parse_target(url).url.partition("#")[0] != response.url else None
    return None


def _refresh_of(response: Response) -> tuple[float | None, str | None]:
    """The seconds and the URL that its header or its meta element gives."""
    if b"html" not in (response.headers.get("Content-Type") or b"html").lower():
        return None, None
    if header := _REFRESH_HEADER.match(response.headers.get("Refresh") or b""):
        return float(header[1]), resolve(response.url, header[2]).url
    codings = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1")
    head = peek(response.body, codings, _HEAD_BYTES)
    return get_meta_refresh(head, response.url) if b"refresh" in head.lower() else (None, None)
