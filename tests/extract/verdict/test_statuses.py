import pytest

from batchscraper.model.reasons import Queue

CHALLENGE = "<title>Just a moment...</title><script>window._cf_chl_opt = {}</script>"
MAINTENANCE = "<h1>Down for maintenance</h1><p>We will be back shortly.</p>"
APACHE_503 = """<title>503 Service Unavailable</title><h1>Service Unavailable</h1><p>The server is
temporarily unable to service your request due to maintenance downtime or capacity problems.
Please try again later.</p>"""


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (404, "<h1>Page not found</h1>", "http_error"),
        (410, CHALLENGE, "http_error"),
        (400, "<h1>400 Bad Request</h1>", "http_error"),
        (405, "<h1>405 Method Not Allowed</h1>", "http_error"),
        (403, CHALLENGE, "cloudflare_challenge"),
        (429, CHALLENGE, "cloudflare_challenge"),
        (503, CHALLENGE, "cloudflare_challenge"),
        (403, "", "access_denied"),
        (403, "<p>This site is not available in your country.</p>", "region_block"),
        (403, "<h1>Log in</h1><form><input><input type=password></form>", "login_wall"),
        (429, "<h1>Access denied</h1>", "rate_limit"),
        (401, "<h1>Access denied</h1>", "login_wall"),
        (418, "<p>Your IP address has been blocked.</p>", "access_denied"),
        (503, MAINTENANCE, "maintenance"),
        (503, APACHE_503, "http_error"),
        (500, "<h1>Something went wrong</h1>", "http_error"),
        (500, "Down", "http_error"),
        (503, "Busy", "http_error"),
        (503, "We are very busy right now", "http_error"),
        (503, "<h1>Too many requests</h1>", "rate_limit"),
        (500, "<div id=root></div><script src=/app.js></script>", "http_error"),
        (204, "", "empty_content"),
    ],
)
def test_the_body_refines_a_status(verdict, status, body, reason):
    assert verdict(body, status=status).reason == reason


@pytest.mark.parametrize(
    "body", [APACHE_503, MAINTENANCE, "<p>Sorry, your request was rejected. Try again later.</p>"]
)
def test_a_503_is_retried(verdict, body):
    assert verdict(body, status=503).queue == Queue.DELIVERY


def test_a_failing_status_is_never_a_success_or_partial(verdict, prose):
    article = f"<h1>The flood</h1>{prose(2)}"
    assert verdict(article, status=500).reason == "http_error"
    outcome = verdict(f"{article}<p>Subscribe to continue reading.</p>", status=403)
    assert (outcome.status, outcome.reason) == ("blocked", "paywall")
