"""The map from network errors to reasons."""

import errno
from pkgutil import resolve_name

import pytest

from batchscraper.net.failures import FAILURES, outcome_of, outcome_of_chromium

CLASSES = [(name, reason) for reason, _, names in FAILURES for name in names if "." in name]


@pytest.mark.parametrize(("name", "reason"), CLASSES)
def test_each_class_is_still_where_the_map_looks_for_it(name, reason):
    kind = resolve_name(name)
    error = kind.__new__(kind)
    assert f"{kind.__module__}.{kind.__qualname__}" == name
    assert outcome_of(error, 30).reason == reason


def test_the_nearest_class_decides_and_other_errors_are_no_failure():
    reset = outcome_of(OSError(errno.ECONNRESET, "reset"), 30, server="http://shop.test")
    assert reset.detail == "http://shop.test closed the connection without an answer; retry later."
    assert outcome_of(ValueError(), 30) is None


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("ERR_CERT_COMMON_NAME_INVALID", "tls_error"),
        ("ERR_SSL_PROTOCOL_ERROR", "tls_error"),
        ("ERR_NAME_NOT_RESOLVED", "dns_error"),
        ("ERR_CONNECTION_TIMED_OUT", "timeout"),
        ("ERR_UNSAFE_PORT", "unsupported_content"),
        ("ERR_EMPTY_RESPONSE", "connection_error"),
    ],
)
def test_chromiums_codes(code, reason):
    assert outcome_of_chromium(code).reason == reason
