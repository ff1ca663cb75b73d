import struct

from batchscraper.crawl.scheduler import tabs
from tests.support.browsers import fill, needs_browser, shell
from tests.support.site import HANG, Reply, article, redirect

pytestmark = needs_browser

JSON = {"Content-Type": "application/json"}


def by_path(site, out):
    return {row["url"].removeprefix(site.origin): row for row in out.rows}


def test_a_page_is_read_when_its_content_has_settled(crawl, site):
    after_api = "fetch('/api').then(r => r.json()).then(data => {" + fill(extra="data.word") + "})"
    widget = """customElements.define('x-note', class extends HTMLElement {
        connectedCallback() {
            this.attachShadow({mode: 'open'}).innerHTML = '<p>The lid is <slot></slot> now.</p>'
        } });"""
    japanese = shell(fill(extra="word.textContent"), "<p id=word>日本語のやかん</p>")
    pages = {
        "/timer": shell(f"setTimeout(() => {{{fill(extra='`late`')}}}, 1500)", "Loading…"),
        "/request": shell(after_api),
        "/more": article(
            extra="<p id=p></p><script>setTimeout(() => p.append('Also'), 900)</script>"
        ),
        "/restless": shell(
            fill(extra="'<b id=clock></b>'")
            + "setInterval(() => clock.textContent = Date.now(), 20); new EventSource('/never')"
        ),
        "/countdown": shell(f"let n = 3; setInterval(() => {{if (!--n) {{{fill()}}}}}, 1000)"),
        "/dialogs": shell("alert(1); confirm(2); onbeforeunload = () => 'stay';" + fill()),
        "/shadow": shell(widget + fill(extra="'<x-note>enamelled</x-note>'")),
        "/legacy": Reply(
            japanese.encode("shift_jis"), headers={"Content-Type": "text/html; charset=shift_jis"}
        ),
        "/unnamed": Reply(japanese.encode(), headers={"Content-Type": "text/html"}),
        "/pictures": shell(fill(extra="'<img src=/picture.png><video src=/film.mp4></video>'")),
        "/data.json": Reply('{"kettle": "enamel"}', headers=JSON),
    }
    site.routes |= pages | {"/api": Reply('{"word": "fetched"}', 200, JSON, 1), "/never": HANG}
    out = crawl(list(map(site.url, pages)), lane="browser", per_host=4)
    rows = by_path(site, out)
    assert out.outcomes == ["success"] * len(pages)
    for path, text in {
        "/timer": "End: late",
        "/request": "End: fetched",
        "/more": "Also",
        "/shadow": "The lid is enamelled now.",
        "/legacy": "日本語のやかん",
        "/unnamed": "日本語のやかん",
    }.items():
        assert text in rows[path]["markdown"]
    assert [row["lane"] for row in out.rows] == ["browser"] * (len(pages) - 1) + ["http"]
    assert sorted(site.paths) == sorted([*pages, "/api", "/never"])


def test_a_row_is_of_the_last_navigation_and_each_obeys_robots(crawl, site):
    site.routes |= {
        "/robots.txt": "User-agent: *\nDisallow: /staff",
        "/gone": Reply("", 404),
        "/hop": redirect("/staff/b"),
        "/app": shell(fill()),
        "/notes.json": Reply('{"kettle": "enamel"}', headers=JSON),
        "/file": Reply("data", headers={"Content-Disposition": "attachment"}),
    }
    pages = {
        "/to-app": shell("setTimeout(() => location = '/app', 300)"),
        "/to-404": shell("location = '/gone'"),
        "/to-staff": shell("location.replace('/staff/a')"),
        "/to-hop": shell("location = '/hop'"),
        "/to-json": shell("location = '/notes.json'"),
        "/download": shell(fill() + "location = '/file'"),
        "/frames": shell(fill(extra="'<iframe src=/staff/c></iframe>'") + "open('/staff/d')"),
        "/loop": shell("location.reload()"),
    }
    site.routes |= pages
    out = crawl(list(map(site.url, pages)), lane="browser", per_host=1)
    rows = by_path(site, out)
    assert out.outcomes == [
        *["success", "http_error", "robots_disallowed", "robots_disallowed"],
        *["success", "success", "success", "too_many_redirects"],
    ]
    assert not [path for path in site.paths if path.startswith("/staff")]
    assert (rows["/to-404"]["http_status"], rows["/to-404"]["final_url"]) == (
        404,
        site.url("/gone"),
    )
    assert rows["/to-app"]["redirects"] == [{"url": site.url("/to-app"), "status": 200}]
    assert [hop["status"] for hop in rows["/to-hop"]["redirects"]] == [200, 302]
    assert '"enamel"' in rows["/to-json"]["markdown"]
    assert rows["/download"]["final_url"] == site.url("/download")


def test_a_page_cannot_outlast_its_deadline_or_outgrow_the_limit(crawl, site):
    site.routes |= {"/p0": shell("while (true) {}"), "/p1": shell(fill())}
    out = crawl(site.urls(2), lane="browser", timeout=6, retries=0, per_host=1)
    assert out.outcomes == ["timeout", "success"]
    site.routes["/p0"] = shell("document.body.dataset.big = 'x'.repeat(26e6);" + fill())
    assert crawl(site.urls(1), lane="browser").outcomes == ["too_large"]


def test_rows_share_no_state_and_keep_the_hosts_limits(crawl, site):
    seen = "`[${document.cookie}|${localStorage.seen}]`"
    site.default = Reply(shell(fill(extra=seen) + "document.cookie = 'a=1'; localStorage.seen = 1"))
    site.routes["/p2"] = redirect("/app", **{"Set-Cookie": "visit=1"})
    site.routes["/p3"] = shell("location = '/app'")
    out = crawl(site.urls(4), lane="browser", per_host=1, delay=1)
    ends = [row["markdown"].rpartition("End: ")[2].replace("\\", "").strip() for row in out.rows]
    assert ends == ["[|undefined]", "[|undefined]", "[visit=1|undefined]", "[|undefined]"]
    assert min(site.gaps()) > 0.5


def test_pages_of_many_hosts_all_get_their_turn_at_one_tab(crawl, new_site, monkeypatch):
    monkeypatch.setattr(tabs, "_LONG_QUEUE", 2)
    sites = [new_site() for _ in range(6)]
    for site in sites:
        site.default = Reply('{"kettle": "enamel"}', headers=JSON, delay=0.02)
    urls = [url for site in sites for url in site.urls(6)]
    out = crawl(urls, {"BATCHSCRAPER_TABS": 1}, lane="browser", per_host=4)
    assert (out.outcomes, max(site.peak for site in sites)) == (["success"] * 36, 1)


def test_wait_for_waits_for_its_selector(crawl, site):
    # No timer or request announces this content.
    late = "let t = Date.now(); (function f() { Date.now() - t < 1500 ? requestAnimationFrame(f)"
    late += " : p.innerHTML = '<b class=price>39 euros</b>' })()"
    site.routes["/p0"] = article(extra=f"<p id=p></p><script>{late}</script>")
    out = crawl(site.urls(2), wait_for="b.price", timeout=8, retries=0)
    assert out.outcomes == ["success", "timeout"]
    assert "39 euros" in out.rows[0]["markdown"]
    assert "wait_for (b.price)" in out.rows[1]["detail"]


def test_a_screenshot_has_the_whole_page_and_survives_reprocess(crawl, batchscraper, site):
    site.routes["/p0"] = article(extra='<div style="height: 3000px"></div><img src="/a.png">')
    crawl(site.urls(1), lane="http")
    out = crawl(site.urls(1), formats="markdown,screenshot", max_age=600)
    (file,) = (out.path / "pages").glob("*.png")
    picture = file.read_bytes()
    width, height = struct.unpack(">II", picture[16:24])
    assert (width, height > 3000, "/a.png" in site.paths) == (1280, True, True)
    file.unlink()
    site.log.clear()
    assert batchscraper("reprocess", out.path).returncode == 0
    assert (file.read_bytes(), site.log, out.row["lane"]) == (picture, [], "browser")
