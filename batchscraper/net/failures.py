"""The one map from a network error to its reason, for the downloader, the client and the browser.

Exception classes are named by their dotted paths, as this package may not import Scrapy or Twisted.
"""

from collections.abc import Iterator

from batchscraper.model.outcomes import Outcome, PageError, failed

# For a URL given without a scheme, these reasons mean that http is tried after https.
HTTPS_UNAVAILABLE = frozenset({"connection_error", "tls_error", "timeout"})

CUT_SHORT = failed("connection_error", "The server's answer is cut short or damaged; retry later.")

_TWISTED = "twisted.internet.error"
_SCRAPY = "scrapy.exceptions"

# A reason, what happened, and the errors that mean it: exception classes, or parts of Chromium's
# error codes. An exception takes the row of its nearest class, a code the first that it matches.
FAILURES: tuple[tuple[str, str, tuple[str, ...]], ...] = (
    ("tls_error", "", ("OpenSSL.SSL.Error", "_CERT_", "_SSL_")),
    (
        "dns_error",
        "has a name that could not be resolved",
        ("socket.gaierror", f"{_SCRAPY}.CannotResolveHostError", "_NAME_"),
    ),
    (
        "timeout",
        "",
        (
            "builtins.TimeoutError",
            f"{_SCRAPY}.DownloadTimeoutError",
            f"{_TWISTED}.TimeoutError",
            f"{_TWISTED}.TCPTimedOutError",
            "TIMED_OUT",
        ),
    ),
    ("unsupported_content", "", ("UNSAFE_",)),
    (
        "connection_error",
        "refused the connection",
        (
            "builtins.ConnectionRefusedError",
            f"{_SCRAPY}.DownloadConnectionRefusedError",
            f"{_TWISTED}.ConnectionRefusedError",
        ),
    ),
    (
        "connection_error",
        "could not be reached",
        ("builtins.OSError", f"{_TWISTED}.ConnectError", f"{_TWISTED}.DNSLookupError"),
    ),
    (
        "connection_error",
        "could not be reached through the proxy",
        ("scrapy.core.downloader.handlers.http11.TunnelError",),
    ),
    (
        "connection_error",
        "closed the connection without an answer",
        (
            "builtins.ConnectionError",
            "builtins.EOFError",
            f"{_TWISTED}.ConnectionClosed",
            "OpenSSL.SSL.SysCallError",
            "OpenSSL.SSL.ZeroReturnError",
        ),
    ),
    ("connection_error", "cut the body short", (f"{_SCRAPY}.ResponseDataLossError",)),
)
_BY_NAME = {name: (reason, what) for reason, what, names in FAILURES for name in names}


def outcome_of(error: BaseException, timeout: float, server: str = "The server") -> Outcome | None:
    """What the exception means for a request with this timeout; None if it is no network error."""
    if isinstance(error, PageError):
        return error.outcome
    match next(_rows_of(error), None):
        case ("timeout", _):
            return failed("timeout", f"No whole answer came in {timeout:g} s; retry later.")
        case ("tls_error", _):
            return tls_failure(f"the handshake failed ({_tls_cause(error)})")
        case (reason, what):
            return failed(reason, f"{server} {what}; retry later.")
    return None


def tls_failure(what: str) -> Outcome:
    return failed("tls_error", f"No secure connection could be made: {what}.")


def invalid_response() -> Outcome:
    return failed("connection_error", "The server sent no valid HTTP response; retry later.")


def outcome_of_chromium(code: str) -> Outcome:
    """For an error code such as ERR_CERT_DATE_INVALID."""
    reasons = (reason for name, (reason, _) in _BY_NAME.items() if name in code)
    return failed(next(reasons, "connection_error"), f"The browser could not load it ({code}).")


def _rows_of(error: BaseException) -> Iterator[tuple[str, str]]:
    for kind in type(error).__mro__:
        if row := _BY_NAME.get(f"{kind.__module__}.{kind.__qualname__}"):
            yield row


def _tls_cause(error: BaseException) -> str:
    causes = error.args[0] if error.args else None  # pyOpenSSL: (library, function, reason) each
    return causes[-1][-1] if isinstance(causes, list) and causes else "no cause given"
