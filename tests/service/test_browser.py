import sys
from base64 import b64decode
from importlib import import_module

import pytest
from mcp import Client, StdioServerParameters

from tests.service.serving import FLAGS, KEY, Gate, in_thread, run_async
from tests.support.browsers import needs_browser
from tests.support.runs import Folder, wait_for
from tests.support.site import article

pytestmark = [needs_browser, pytest.mark.filterwarnings("ignore::DeprecationWarning")]

SECRET = "k3ttle-s3cret"
FORM = article(
    extra="<input id=q><p id=p></p><button id=go onclick=\"p.textContent = 'You have typed ' + "
    "q.value + ' in ' + q.value.length + ' letters.'\">Go</button>"
)
FILL = {"type": "fill_input", "selector": "#q", "value": SECRET}


def width_of(base64_png):
    return int.from_bytes(b64decode(base64_png)[16:20])


def test_olosteps_sdk_acts_on_a_page_and_gets_its_picture(service, site, monkeypatch):
    monkeypatch.setenv("OLOSTEP_BASE_API_URL", f"{service.url}/v1")
    site.routes["/a"] = FORM
    scrape = in_thread(
        lambda: (
            import_module("olostep")
            .Olostep(api_key=KEY)
            .scrapes.create(
                site.url("/a"),
                formats=["markdown", "screenshot"],
                wait_before_scraping=10,
                screen_size={"screen_type": "mobile"},
                actions=[
                    {"type": "wait", "milliseconds": 10},
                    FILL,
                    {"type": "click", "selector": "#go"},
                    {"type": "scroll", "direction": "down", "amount": 100},
                ],
            )
        )
    )
    assert "in 13 letters" in scrape.markdown_content
    assert width_of(scrape.screenshot_hosted_url.partition(",")[2]) == 414
    assert SECRET not in scrape.markdown_content + service.log


def test_filled_values_do_not_outlast_the_crawler(new_service, site, tmp_path):
    service = new_service()
    site.routes["/a"] = Gate(lambda hit: FORM)
    batch = service.submit([site.url("/a")], actions=[FILL])
    wait_for(lambda: site.hits("/a"))
    assert Folder(tmp_path / "out").contains(SECRET) == []
    site.routes["/a"] = FORM
    service.kill_crawler()
    service.finished(batch)
    assert service.outcomes(batch) == ["action_failed"]


def test_mcp_returns_a_screenshot_as_an_image(site, tmp_path):
    arguments = ["-m", "batchscraper", "mcp", str(tmp_path / "out"), *FLAGS]
    site.routes["/a"] = FORM

    async def scrape():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            asked = {"format": "screenshot", "screen_size": "800x600", "actions": [FILL]}
            return await client.call_tool("scrape", {"url": site.url("/a"), **asked})

    result = run_async(scrape())
    assert result.structured_content["status"] == "success"
    assert (result.content[1].mime_type, width_of(result.content[1].data)) == ("image/png", 800)
    assert Folder(tmp_path / "out").contains(SECRET) == []
