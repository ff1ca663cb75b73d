"""The downloader middleware for network errors."""

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, DownloadFailedError
from scrapy.http import Response
from twisted.internet import error as network
from twisted.internet.defer import CancelledError
from twisted.web.client import RequestGenerationFailed, RequestTransmissionFailed, ResponseFailed

from batchscraper.crawl.component import Component
from batchscraper.crawl.downloader.fetch import ProxyError, fetch_of, headers_of
from batchscraper.model.compression import is_packed, too_large
from batchscraper.model.endings import UNFINISHED, is_cut_document
from batchscraper.model.errors import CommandError
from batchscraper.model.outcomes import HTTP_STATUSES, Outcome, PageError
from batchscraper.net.failures import invalid_response, outcome_of

_NOT_CONNECTED = (network.ConnectError, network.DNSLookupError)
_WRAPPERS = (RequestGenerationFailed, RequestTransmissionFailed, ResponseFailed)
_SOCKET_ERRORS = (ConnectionError, TimeoutError)


class ErrorsMiddleware(Component):
    """Raises PageError for a failed download, with the reason that net/failures.py gives it."""

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status not in HTTP_STATUSES:
            raise PageError(invalid_response())
        if response.status == 407 and self._is_our_proxy(request):
            self._end_run_for_proxy()
        if "partial" in response.flags and fetch_of(request) and _is_cut(response):
            raise PageError(UNFINISHED)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not fetch_of(request) or isinstance(exception, PageError):
            return
        is_our_proxy = self._is_our_proxy(request)
        is_of_tunnel = type(exception).__name__ == "TunnelError"  # its module is slow to import
        if is_our_proxy and is_of_tunnel and "'status': 407" in str(exception):
            self._end_run_for_proxy()
        if outcome := self._outcome(request, exception):
            to_proxy = is_our_proxy and isinstance(exception, _NOT_CONNECTED)
            raise (ProxyError if to_proxy else PageError)(outcome) from exception

    def _end_run_for_proxy(self) -> None:
        self._run.abort(
            CommandError(
                "The proxy refused its credentials (407). The rows left are pending: correct the "
                "proxy, and run the same command again."
            )
        )

    def _is_our_proxy(self, request: Request) -> bool:
        """A plugin's proxy may fail without stopping the run, as the plugin may have others."""
        proxy = self._run.proxies.route(request.url)
        return proxy is not None and request.meta.get("proxy") == proxy.url

    def _outcome(self, request: Request, error: BaseException) -> Outcome | None:
        if isinstance(error, DownloadCancelledError | CancelledError):
            # The size limit is the only cancellation whose failure is recorded.
            limit = self._crawler.settings.getint("DOWNLOAD_MAXSIZE")
            return too_large(request.meta.get("download_maxsize", limit))
        if isinstance(error, _WRAPPERS):
            causes = (self._outcome(request, failure.value) for failure in error.reasons)
            return next(filter(None, causes), invalid_response())
        if isinstance(error, DownloadFailedError) and error.__cause__:
            return self._outcome(request, error.__cause__) or invalid_response()
        if type(error).__module__ == "builtins" and not isinstance(error, _SOCKET_ERRORS):
            return None  # a middleware's FileNotFoundError is an OSError too
        return outcome_of(error, self._run.options.timeout)


def _is_cut(response: Response) -> bool:
    """For a body that ended with its connection. A compressed one marks its own end."""
    is_plain = not is_packed(headers_of(response).get("content-encoding", ""))
    return 200 <= response.status < 300 and is_plain and is_cut_document(response.body)
