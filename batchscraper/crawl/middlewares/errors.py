"""Turns download errors into typed failures."""

from typing import Self

from OpenSSL import SSL
from scrapy import Request
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError, ResponseDataLossError
from scrapy.http import Response
from service_identity import CertificateError, VerificationError
from twisted.internet import error as network
from twisted.internet.defer import CancelledError
from twisted.web._newclient import _WrapperException

from batchscraper.crawl.downloader.fetch import ProxyError, RefusalError, fetch_of
from batchscraper.crawl.run import Run
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.model.compression import too_large
from batchscraper.model.errors import CommandError
from batchscraper.model.outcomes import HTTP_STATUSES, Outcome, PageError, failed

_NOT_CONNECTED = (network.ConnectError, network.DNSLookupError)


class ErrorsMiddleware:
    def __init__(self, run: Run) -> None:
        self._run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler).run)

    def process_request(self, request: Request) -> None:
        """The scheduler has judged robots.txt and the host's health already."""
        if (fetch := fetch_of(request)) and fetch.refusal:
            raise RefusalError(fetch.refusal)

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status not in HTTP_STATUSES:
            raise PageError(_broken("sent no valid HTTP response"))
        if response.status == 407 and request.meta.get("proxy"):
            self._end_run_for_proxy()
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not fetch_of(request) or isinstance(exception, PageError):
            return
        if isinstance(exception, TunnelError) and "'status': 407" in str(exception):
            self._end_run_for_proxy()
        if outcome := self._outcome(exception):
            to_proxy = request.meta.get("proxy") and isinstance(exception, _NOT_CONNECTED)
            raise (ProxyError if to_proxy else PageError)(outcome) from exception

    def _end_run_for_proxy(self) -> None:
        self._run.abort(
            CommandError(
                "The proxy refused its credentials (407). The rows left are pending: correct the "
                "proxy, and run the same command again."
            )
        )

    def _outcome(self, error: BaseException) -> Outcome | None:
        if isinstance(error, _WrapperException):
            causes = (self._outcome(failure.value) for failure in error.reasons)
            return next(filter(None, causes), _broken("sent no valid HTTP response"))
        match error:
            case DownloadTimeoutError() | network.TimeoutError() | network.TCPTimedOutError():
                seconds = self._run.options.timeout
                return failed("timeout", f"No whole answer came in {seconds:g} s; retry later.")
            case DownloadCancelledError() | CancelledError():
                return too_large()  # the only cancellation whose failure is recorded
            case ResponseDataLossError():
                return _broken("cut the body short")
            case network.ConnectionRefusedError():
                return _broken("refused the connection")
            case network.ConnectError() | network.DNSLookupError():
                return _broken("could not be reached")
            case network.ConnectionClosed() | SSL.SysCallError() | SSL.ZeroReturnError():
                return _broken("closed the connection without an answer")
            case TunnelError():
                return _broken("could not be reached through the proxy")
            case VerificationError() | CertificateError():
                return _bad_tls("the certificate is for another host")
            case SSL.Error():
                causes_given = error.args[0] if error.args else None
                listed = isinstance(causes_given, list) and causes_given
                return _bad_tls(listed[-1][-1] if listed else "no cause given")
        return None


def _broken(what: str) -> Outcome:
    return failed("connection_error", f"The server {what}; retry later.")


def _bad_tls(cause: str) -> Outcome:
    return failed(
        "tls_error",
        f"No secure connection could be made ({cause}); for a private CA, set SSL_CERT_FILE.",
    )
