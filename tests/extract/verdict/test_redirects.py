import pytest

from batchscraper.contracts import load_contract
from batchscraper.extract.reader import read
from batchscraper.model.capture import Capture
from batchscraper.model.outcomes import SUCCESS
from batchscraper.model.reading import ReadSpec

LOGIN = """<title>Staff</title><h1>Staff room</h1><p>Enter the details from your welcome letter, and
we will take you back to the handbook.</p>
<form method="post"><input name="id"><input type="password" name="pw"><button>Go</button></form>"""
SHELL = '<title>Acme</title><div id="root"></div><script src="/app.js"></script>'


@pytest.fixture
def home(in_site, prose):
    return in_site(f"<h1>Welcome to Acme</h1>{prose(20)}")


def test_a_page_behind_a_sign_in_is_not_counted_as_scraped():
    asked = "https://shop.example/handbook"
    capture = Capture(
        asked,
        "https://shop.example/session/new",
        200,
        {"content-type": "text/html; charset=utf-8"},
        LOGIN.encode(),
        redirects=[{"url": asked, "status": 302}],
    )
    reading = read(capture, ReadSpec(load_contract("page").stored))
    assert (reading.outcome.status, reading.outcome.reason) == ("blocked", "login_wall")
    assert reading.data is None


@pytest.mark.parametrize("to", ["/door", "/gate?next=/items/42", "https://id.other.example/"])
def test_a_redirect_to_a_password_form_is_a_login_wall(verdict, to):
    assert verdict(LOGIN, to=to).reason == "login_wall"


@pytest.mark.parametrize(
    "path",
    [
        "/login",
        "/users/sign_in",
        "/wp-login.php",
        "/session/new",
        "/de/anmelden/",
        "/register",
        "/index.php?title=Special:UserLogin",
        "https://login.shop.example/",
    ],
)
def test_a_login_page_that_the_list_asks_for_is_a_success(verdict, path):
    page = "<title>Log in</title><h1>Log in</h1><form><input><input type=password></form>"
    assert verdict(page, path) == SUCCESS
    assert verdict(page, path, to="https://sso.other.example/authorize?redirect_uri=x") == SUCCESS


def test_a_listed_login_page_that_is_a_shell_needs_the_browser(verdict):
    assert verdict(SHELL, "/login", to="https://sso.other.example/start").reason == "needs_browser"


@pytest.mark.parametrize(
    ("to", "reason"),
    [
        ("/account/login?returnUrl=%2Fitems%2F42", "login_wall"),
        ("https://consent.shop.example/v2/collectConsent", "consent_wall"),
        ("/errors/404.html", "soft_404"),
        ("/cgi-sys/suspendedpage.cgi", "parked"),
        ("/maintenance.html", "maintenance"),
    ],
)
def test_where_a_redirect_led_names_the_wall(verdict, to, reason):
    assert verdict(SHELL, to=to).reason == reason


@pytest.mark.parametrize(
    ("path", "to"),
    [
        ("/items/42", "/"),
        ("/old-offer", "/en-gb/"),
        ("/items/42", "/index.php?utm_source=gone"),
        ("/?p=42", "/"),
        ("/items/42", "https://www.buyer.example/"),
    ],
)
def test_a_deep_link_that_ends_on_the_home_page_is_redirected_away(verdict, home, path, to):
    assert verdict(home, path, to).reason == "redirected_away"
    assert verdict(SHELL, path, to).reason == "redirected_away"


@pytest.mark.parametrize(
    ("path", "to"),
    [
        ("/", "/en/"),
        ("/index.html", "/"),
        ("/de", "https://www.shop.example/"),
        ("/?utm_source=mail", "/"),
        ("/items/42", "/items/42-blue-mug"),
        ("/items/42", "/?item=42"),
        ("/items/42", "/#/items/42"),
        ("/blog", "https://blog.shop.example/"),
        ("https://short.example/x7Gh", "/"),
        ("/guide/tokens", "/docs/auth/tokens"),
        ("/servicing", "/garage/maintenance"),
    ],
)
def test_a_page_that_has_only_moved_is_a_success(verdict, home, path, to):
    assert verdict(home, path, to) == SUCCESS
