import pytest

from batchscraper.extract.loader import load_page
from batchscraper.extract.verdict import classify
from batchscraper.model.capture import Capture

ORIGIN = "https://shop.example"
MENU = "".join(f'<li><a href="/c/{n}">Department {n}</a></li>' for n in range(30))


@pytest.fixture
def verdict():
    """Classifies a body as the answer to `path`, which may have been redirected `to` another."""

    def classified(
        body, path="/items/42", to=None, status=200, type="text/html", lane="http", headers=()
    ):
        url, final = (u if "://" in u else ORIGIN + u for u in (path, to or path))
        capture = Capture(
            url,
            final,
            status,
            {"content-type": f"{type}; charset=utf-8", **dict(headers)},
            body.encode(),
            redirects=[{"url": url, "status": 302}] if to else [],
            lane=lane,
        )
        return classify(load_page(capture, capture.body).page)

    return classified


@pytest.fixture
def in_site():
    """Sets a page in a site's menus, cookie banner, login box and scripts."""

    def framed(page):
        title, _, body = page.rpartition("</title>")
        return f"""<!doctype html>{title or "<title>Acme"}</title>
        <script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>
        <script src="https://www.google.com/recaptcha/api.js"></script>
        <script src="/_Incapsula_Resource?SWJIYLWA=719d"></script>
        <noscript>Please enable JavaScript to use all features of this site.</noscript>
        <header><a href="/">Acme</a><nav><ul>{MENU}</ul></nav>
          <form><input name="user"><input type="password"><button>Log in</button></form></header>
        <div id="content">{body}</div>
        <div class="cookie-banner"><p>We use cookies to improve the site and to measure our
          audience. See our privacy policy.</p><button>Accept all</button></div>
        <footer><p>Acme Ltd, 4 Mill Lane, Leeds. All rights reserved.</p><ul>{MENU}</ul></footer>"""

    return framed


@pytest.fixture
def prose():
    """Paragraphs of a real article."""

    def paragraphs(count):
        return "".join(
            f"<p>In week {n} the river rose by another foot, and the ferrymen of the lower town "
            "moved their boats to the old tannery, where the bank is higher and the current "
            "slack. The council met twice, and agreed to mend the weir before the autumn.</p>"
            for n in range(count)
        )

    return paragraphs
