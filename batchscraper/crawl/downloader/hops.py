"""The next hop of a fetch: after a redirect, or when a project's middleware returns a request."""

from collections.abc import Iterable

from scrapy import Request

from batchscraper.crawl.downloader.fetch import Fetch, fetch_in_meta
from batchscraper.crawl.downloader.requests import as_hop_of, moved_to
from batchscraper.crawl.middlewares.blocks import note_response
from batchscraper.crawl.middlewares.cookies import keep_cookies
from batchscraper.model.headers import Header
from batchscraper.model.outcomes import PageError, failed, rejected
from batchscraper.model.urls import origin_of, parse_target, without_credentials
from batchscraper.net.proxies import PROXY_AUTHORIZATION, basic_authorization

MAX_REPLACEMENTS = 20
# In the meta of a request that follows a server's redirect.
REDIRECT_KEY = "batchscraper_redirect"


def next_hop(fetch: Fetch, previous: Request, returned: Request) -> Request:
    """The request for the scheduler in place of `returned`. Raises PageError."""
    is_redirect = returned.meta.pop(REDIRECT_KEY, False)
    if response := fetch.download.response:
        keep_cookies(fetch, previous, response)
        if response.status in (429, 503):  # a middleware has hidden it from BlocksMiddleware
            note_response(fetch, response)
    if not is_redirect:
        _count_replacement(fetch)
    hop = moved_to(returned, _valid_url(returned.url))
    if "@" in returned.url and (credentials := basic_authorization(returned.url)):
        hop.headers["Authorization"] = credentials
    if origin_of(hop.url) != origin_of(fetch.download.sent_url):
        remove_secrets(hop, previous, is_redirect)
    if not is_redirect:
        fetch.download.note_chosen(hop.url)
    fetch.download.undo_additions(hop)
    fetch.download.move_to(hop.url)
    return as_hop_of(fetch, hop)


def rewritten_hop(fetch: Fetch, request: Request) -> Request:
    """The request to send for one whose URL a middleware changed in place. Raises PageError."""
    download, url = fetch.download, _valid_url(request.url)
    if origin_of(url) != origin_of(download.sent_url):
        for name in download.origin_headers(request):
            del request.headers[name]
    download.note_chosen(url)
    download.move_to(url)
    download.sent_url = url
    hop = moved_to(request, url)  # a copy, as Scrapy has cached the parts of the old URL
    if "@" in request.url and (credentials := basic_authorization(request.url)):
        hop.headers["Authorization"] = credentials
    return as_hop_of(fetch, hop)


def remove_copied_headers(own: Request, under_way: Iterable[Request]) -> None:
    """Take off a plugin's own request the headers that we added for another origin."""
    foreign: set[str] = set()
    allowed: set[str] = set()
    origin = origin_of(own.url)
    for fetch in filter(None, map(fetch_in_meta, [own, *under_way])):
        names = allowed if origin_of(fetch.download.sent_url) == origin else foreign
        names.update(fetch.download.origin_headers(own))
    for name in foreign - allowed:
        del own.headers[name]


def _count_replacement(fetch: Fetch) -> None:
    download = fetch.download
    download.replacements += 1
    # Most often it is a retry, which the time of the failed try must not doom.
    download.timed_from = None
    if download.replacements > MAX_REPLACEMENTS:
        detail = f"Middlewares replaced the request more than {MAX_REPLACEMENTS} times; check them."
        raise PageError(failed("too_many_redirects", detail))


def _valid_url(url: str) -> str:
    try:
        return without_credentials(parse_target(url).url)
    except PageError:
        detail = "A middleware asked for an address that is not a valid http or https URL."
        raise PageError(rejected("invalid_url", detail)) from None


def remove_secrets(hop: Request, previous: Request, is_redirect: bool) -> None:
    """Those copied from the previous hop; only credentials, if a middleware chose the URL."""
    for name in list(hop.headers):
        header = Header(None, name.decode("latin-1"), "")
        is_private = header.is_secret if is_redirect else header.is_credential
        is_copied = hop.headers.getlist(name) == previous.headers.getlist(name)
        if is_private and is_copied and name != PROXY_AUTHORIZATION:
            del hop.headers[name]
    if hop.cookies == previous.cookies:
        hop.cookies = {}
