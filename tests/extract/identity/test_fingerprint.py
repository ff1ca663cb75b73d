import re
from datetime import datetime

import pytest

from tests.support.shop_pages import category, home, product, story

DATED = '<meta property="article:published_time" content="2024-05-01">'


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/guides/darning-socks", story("How to darn a sock: darning socks")),
        ("/rezepte/gruene-sosse", story("Grüne Soße")),
        ("/товар/погружной-блендер", product("Погружной блендер")),
        ("/p/8812", product("Hand blender", sku="8812")),
        ("/view/77", story("Mending", canonical="/guides/mending")),
        ("/view/78", story("Mending", canonical="/view/78", head=DATED)),
        ("/privacy-policy", story("Terms and privacy")),
        ("/spring-offers", story("Deals", canonical="/promotions")),
    ],
    ids=lambda value: value[:1].replace("<", "") and value,
)
def test_a_page_that_is_tied_to_its_url_does_not_wait(reading, path, body):
    assert reading(body, path).fingerprint is None


@pytest.mark.parametrize("canonical", ["/c/kitchen", "/kitchen", "/kitchen-tools-2041"])
@pytest.mark.parametrize("times", [1, 3])
def test_a_category_in_answer_to_a_products_url_is_doubtful(reading, canonical, times):
    page = category("Kitchen", canonical=canonical)
    tiles = page[page.index('<li class="tile') : page.rindex("</li>")]
    page = page.replace(tiles, tiles * times)
    assert reading(page, "/p/8812-hand-blender").fingerprint


def test_a_catch_alls_relative_links_do_not_hide_it(reading):
    paths = ("/a/wax", "/b/c/soap", "/viewtopic.php?t=1", "/viewtopic.php?t=2")
    found = [reading(home(), path).fingerprint for path in paths]
    assert len({each.text_key for each in found}) == 1
    assert len({each.path_key for each in found}) == 4


@pytest.mark.parametrize(("path", "waits"), [("/x", False), ("/p/8812", True), ("/wax-care", True)])
def test_an_article_names_its_own_page_unless_the_url_names_another(reading, path, waits):
    text = "<p>Turn the sock inside out, and stretch the heel over a wooden egg.</p>" * 5
    body = f"<title>Darning | Wool Notes</title><article><h1>Darning</h1>{text}</article>"
    assert bool(reading(body, path).fingerprint) == waits


def test_a_category_without_prices_is_doubtful_too(reading):
    page = category("Kitchen", canonical="/kitchen").replace('"tile"', '"product-card"')
    assert reading(re.sub("€[0-9.]+", "", page), "/p/8812-hand-blender").fingerprint


@pytest.mark.parametrize("clock", ["%H:%M:%S", "%Y-%m-%dT%H:%M:%S.%f", "%s"])
def test_the_time_at_which_a_catch_all_was_made_does_not_hide_it(reading, clock):
    def key(path, shown, fetched):
        stamp = datetime.fromtimestamp(shown).strftime(clock)
        body = f"<title>Welcome</title><h1>Welcome</h1><p>Wool and needles, as of {stamp}</p>"
        return reading(body, path, at=fetched).fingerprint.text_key

    now = 1_750_000_000
    assert key("/wax-care", now, now + 1) == key("/soap-care", now + 7, now + 9)
    assert key("/wax-care", now, now + 600) != key("/soap-care", now + 7, now + 600)


def test_code_full_of_unclosed_links_is_read_once(reading):
    """Read again from each bracket on, it would take minutes."""
    pages = (f"<pre>{'](' * 300_000}</pre><p>{end}</p>" for end in ("Wax", "Soap"))
    wax, soap = (reading(page, "/wax-care").fingerprint for page in pages)
    assert wax.text_key != soap.text_key
