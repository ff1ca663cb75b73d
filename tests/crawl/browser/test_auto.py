import json

from batchscraper.crawl.browser import escalation
from tests.support.browsers import fill, needs_browser, shell
from tests.support.runs import Folder
from tests.support.site import Reply, article, in_turn

pytestmark = needs_browser


def product(script):
    """Its price is left to a script."""
    data = json.dumps({"@type": "Product", "name": "Enamel kettle"})
    return article(
        head=f'<script type="application/ld+json">{data}</script>',
        extra=f'<p class="price" id="price"></p><script src="/price.js"></script>'
        f"<script>{script}</script>",
    )


def test_only_what_needs_it_is_rendered(crawl, batchscraper, site):
    challenge = shell("document.cookie = 'human=1'; location.reload()")
    busy_once = in_turn(shell(fill()), Reply("", 503), shell(fill()))
    site.routes |= {"/p1": shell(fill()), "/p2": challenge, "/p3": busy_once, "/p4": shell("")}
    out = crawl(site.urls(5), retries=1, per_host=4)
    rows = out.rows
    assert out.outcomes == ["success", "success", "bot_challenge", "success", "empty_content"]
    assert [row["lane"] for row in rows] == ["http", "browser", "http", "browser", "browser"]
    # The render is an attempt, but leaves the one retry for the 503.
    assert [row["attempts"] for row in rows] == [1, 2, 1, 3, 2]
    site.log.clear()
    assert batchscraper("reprocess", out.path).returncode == 0
    assert (out.rows, site.log) == (rows, [])


def test_a_render_is_reused_only_where_it_would_be_made(crawl, site):
    site.routes["/p0"] = shell(fill())
    assert crawl(site.urls(1), lane="http").outcomes == ["needs_browser"]
    assert crawl(site.urls(1), max_age=600).row["cached"] is False
    for lane in ("auto", "browser"):
        row = crawl(site.urls(1), lane=lane, max_age=600).row
        assert (row["status"], row["lane"], row["cached"]) == ("success", "browser", True)
    assert crawl(site.urls(1), lane="http", max_age=600).outcomes == ["needs_browser"]


def test_a_missing_field_is_rendered_and_a_worse_render_is_dropped(crawl, site):
    site.routes |= {
        "/price.js": Reply("", headers={"Content-Type": "text/javascript"}),
        "/gone": Reply("", 404),
        "/robots.txt": "User-agent: *\nDisallow: /staff",
        "/p0": product("price.textContent = '€39.00'"),
        "/p1": product("location = '/gone'"),
        "/p2": product("location = '/staff'"),
    }
    good, *worse = crawl(site.urls(3), contract="product", per_host=3).rows
    assert (good["status"], good["lane"], good["data"]["price"]) == ("success", "browser", 39)
    for row in worse:
        assert (row["status"], row["lane"], row["http_status"]) == ("invalid", "http", 200)
        assert row["data"]["title"] == "Enamel kettle"
        assert "not_rendered" in [warning["code"] for warning in row["warnings"]]


def test_a_host_where_rendering_adds_nothing_gets_no_more_of_it(crawl, site, monkeypatch):
    monkeypatch.setattr(escalation, "_MISSES", 2)
    site.default = Reply(product(""))
    out = crawl(site.urls(30), {"BATCHSCRAPER_TABS": 1}, contract="product", per_host=1)
    assert {row["status"] for row in out.rows} == {"invalid"}
    assert 2 <= [row["lane"] for row in out.rows].count("browser") < 10


def test_a_static_list_never_loads_playwright(batchscraper, site, tmp_path):
    result = batchscraper(
        "run", site.url("/a"), "--out", "out", env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert Folder(tmp_path / "out").outcomes == ["success"]
    assert "scrapy.core.engine" in result.stdout
    assert "playwright" not in result.stdout
