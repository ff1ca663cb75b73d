import json

from tests.support.browsers import needs_browser
from tests.support.site import Reply, article

pytestmark = needs_browser

ADD = """let count = 0;
function add(most) {
  fetch('/api').then(() => {
    for (let i = 0; i < 10 && count < most; i++) list.insertAdjacentHTML('beforeend',
      `<p style="height: 100px">Kettle number ${++count} holds two litres and suits any hob.</p>`);
    if (count == most) window.more?.remove();
  })
}"""


def listing(script, button=""):
    return article(extra=f"<div id=list></div>{button}<script>{ADD}{script}</script>")


def endless(most):
    return listing(
        f"add({most}); onscroll = () => "
        f"scrollY + innerHeight > document.body.scrollHeight - 20 && add({most})"
    )


LOAD_MORE = listing("add(30)", "<button id=more onclick='add(30)'>Load more</button>")


def test_lazy_parts_and_frames_are_read_and_a_row_says_if_more_would_load(crawl, site, new_site):
    other, forbidden = new_site(), new_site()
    other.routes["/robots.txt"] = "User-agent: *\nDisallow: /staff"
    other.routes["/table"] = "<p>The spout pours cleanly, as <a href=guide>the guide</a> says.</p>"
    lazy = "new IntersectionObserver(([e]) => e.isIntersecting && (rest.textContent = 'The lid "
    lazy += "comes off for cleaning.')).observe(rest)"
    space = '<div style="height: 3000px"></div>'
    frames = [other.url("/table"), other.url("/staff"), forbidden.url("/a")]
    frames = "".join(f'<iframe src="{url}" width=600 height=400></iframe>' for url in frames)
    site.routes |= {
        "/api": Reply("ok"),
        "/p0": article(extra=f"{space}<p id=rest>.</p>{space}<script>{lazy}</script>"),
        "/p1": endless(30),
        "/p2": endless(10**6),
        "/p3": LOAD_MORE,
        "/p4": article(extra=f'{frames}<iframe src="{other.url("/ad")}" height=90></iframe>'),
        "/p5": article(
            head='<link rel=prefetch href="/next">',
            extra="<script>navigator.sendBeacon('/beacon'); "
            "onpagehide = () => fetch('/bye', {keepalive: true})</script>",
        ),
        "/down": Reply("Try again later.", 500),
        "/p7": article(extra='<iframe src="/down" width=600 height=400></iframe>'),
        "/p6": article(
            extra=f"{space}<script>onscroll = () => {{ onscroll = null; "
            "history.pushState(0, '', '/next-story'); document.querySelector('article')"
            ".append('The next story is about a toaster with four slots.') }</script>"
        ),
    }
    out = crawl(site.urls(8), lane="browser", per_host=4, allow_private=other.address, timeout=90)
    texts = [row["markdown"] for row in out.rows]
    assert out.outcomes == [*["success"] * 2, *["more_to_load"] * 2, *["success"] * 4]
    assert ("toaster" in texts[6], out.rows[6]["final_url"]) == (False, site.url("/p6"))
    assert ("The lid comes off" in texts[0], "number 30" in texts[1]) == (True, True)
    assert f"pours cleanly, as [the guide]({other.url('/guide')})" in texts[4]
    for row in (out.rows[4], out.rows[7]):
        assert "frame_left_out" in [each["code"] for each in row["warnings"]]
    assert (other.paths, forbidden.log) == (["/table"], [])
    assert not {"/next", "/beacon", "/bye"} & set(site.paths)


def test_auto_gives_the_page_in_a_frame_and_names_the_click_that_passes_a_gate(crawl, site):
    opens = f"document.write({json.dumps(article('Cider press'))}); document.close()"
    site.routes |= {
        "/p0": '<html><title>Mill</title><frameset><frame src="/in/side"></frameset></html>',
        "/p1": '<title>Mill</title><iframe src="/in/side" width="100%" height=700></iframe>',
        "/in/side": article("The weir", '<p>See <a href="map">the map</a> for the way.</p>'),
        "/p2": "<title>Cider</title><p>Please confirm the terms of this site.</p>"
        f"<button id=yes>I agree</button><script>yes.onclick = () => {{{opens}}}</script>",
    }
    *framed, gate = crawl(site.urls(3), per_host=4).rows
    for row in framed:
        assert (row["status"], row["title"]) == ("success", "The weir")
        assert site.url("/in/map") in row["markdown"]
    assert gate["reason"] == "consent_wall"
    actions = gate["detail"][gate["detail"].index("[") : gate["detail"].rindex("]") + 1]
    assert "Cider press" in crawl([site.url("/p2")], actions=actions).row["markdown"]


def test_a_contract_has_actions_for_each_site(crawl, new_site, tmp_path):
    pages = [LOAD_MORE, endless(80), article(), article(extra="<button id=more>More</button>")]
    sites = [new_site(routes={"/": page, "/api": Reply("ok")}) for page in pages]
    (tmp_path / "list.toml").write_text(f"""
        actions = [
            {{type = "click", selector = "#absent", optional = true}},
            {{type = "click", selector = "#more", repeat = 100}},
        ]
        fields.heading = "h1"
        sites."{sites[1].address}".actions = [{{type = "scroll", repeat = 100}}]
    """)
    urls = [site.url("/") for site in sites]
    out = crawl(urls, contract=str(tmp_path / "list.toml"), timeout=90)
    assert out.outcomes == ["success", "success", "action_failed", "success"]
    assert "number 30" in out.rows[0]["markdown"]
    assert "number 80" in out.rows[1]["markdown"]
    assert out.rows[2]["detail"].startswith("Step 2 (click #more) failed: no visible element")


def test_a_contract_fills_in_a_variable(crawl, site, tmp_path, monkeypatch):
    monkeypatch.setenv("BATCHSCRAPER_FILL_USER", "ada@kettle.test")
    site.routes["/p0"] = article(extra="<form action=/in><input name=user></form>")
    site.default = lambda hit: article("Orders", f"<p>You have sent us {hit.path} today.</p>")
    (tmp_path / "login.toml").write_text(f"""
        fields.heading = "h1"
        sites."{site.address}".actions = [
            {{type = "fill_input", selector = "input", value = "$BATCHSCRAPER_FILL_USER"}},
            {{type = "press", key = "Enter"}},
        ]
    """)
    out = crawl(site.urls(1), contract=str(tmp_path / "login.toml"))
    assert (out.row["title"], site.paths[-1]) == ("Orders", "/in?user=ada%40kettle.test")
    assert out.contains("kettle.test") == []


def test_a_form_is_filled_and_its_values_are_kept_nowhere(crawl, site, caplog):
    form = "<form action=/in><input name=user><input name=pass type=password><select name=size>"
    form += "<option>Small<option>Large</select><button>Go</button></form>"
    site.routes["/p0"] = article(extra=form)
    site.default = lambda hit: article("Orders", f"<p>You have sent us {hit.path} today.</p>")
    actions = [
        {"type": "fill_input", "selector": "[name=user]", "value": "ada@kettle.test"},
        {"type": "fill_input", "selector": "[name=pass]", "value": "swordfish"},
        {"type": "select", "selector": "select", "value": "Large"},
        {"type": "wait", "milliseconds": 10},
        {"type": "press", "key": "Enter", "selector": "[name=pass]"},
    ]
    out = crawl(site.urls(1), actions=json.dumps(actions), formats="markdown,html")
    assert (out.outcomes, out.row["title"]) == (["success"], "Orders")
    assert site.paths[-1] == "/in?user=ada%40kettle.test&pass=swordfish&size=Large"
    assert out.contains("swordfish") == out.contains("kettle.test") == []
    assert "swordfish" not in caplog.text
    plain = crawl(site.urls(1), max_age=600).row
    assert (plain["cached"], plain["title"]) == (False, "Enamel kettle")
