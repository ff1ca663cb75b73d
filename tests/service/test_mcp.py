import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from batchscraper.ledger.lock import is_busy
from tests.service.serving import FLAGS, KEY, Gate, run_async
from tests.support.runs import wait_for
from tests.support.site import Reply, article

TOOLS = "batch_scrape wait_batch get_batch_items scrape get_results retry_batch cancel_batch"
TOOLS += " get_history diff_batches help"


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    assert len(result.content[0].text) < 20_000
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def test_clients_on_stdio_share_a_folder_and_one_takes_over(site, tmp_path):
    folder = tmp_path / "out"
    arguments = ["-m", "batchscraper", "mcp", str(folder), *FLAGS]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    site.routes["/p1"] = gate = Gate(site.default)

    async def first_client(started, may_leave):
        async with Client(command) as client:
            assert (await call(client, "scrape", url=site.url("/p0")))["status"] == "success"
            started.set()
            await may_leave.wait()

    async def both():
        started, may_leave = asyncio.Event(), asyncio.Event()
        first = asyncio.create_task(first_client(started, may_leave))
        await started.wait()
        async with Client(command, mode="legacy") as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == TOOLS.split()
            receipt = await call(client, "batch_scrape", urls=[*site.urls(3), "no url"])
            states = [item["state"] for item in receipt["items"]]
            assert states == ["cached", "accepted", "accepted", "rejected"]
            batch = {"batch_id": receipt["batch_id"]}
            waiting = await call(client, "wait_batch", timeout_seconds=0.2, **batch)
            assert waiting["status"] == "in_progress"
            assert "still to come" in waiting["waiting_for"]
            assert waiting["ask_again_seconds"] >= 1

            may_leave.set()
            await first
            gate.open()
            done = await call(client, "wait_batch", timeout_seconds=55, **batch)
            assert (done["succeeded"], done["by_reason"]) == (3, {"invalid_url": 1})

    run_async(both())
    wait_for(lambda: not is_busy(folder), timeout=20)


def test_the_tools_over_http(service, site):
    long = "".join(f"<p>Paragraph {n} tells how a kettle is enamelled.</p>" for n in range(900))
    site.routes |= {"/long": article(extra=long), "/down": Reply("", 503)}
    site.routes["/held"] = gate = Gate(site.default)

    async def read_a_long_page(client):
        part = await call(client, "scrape", url=site.url("/long"), contract="heading")
        assert part["data"]["heading"] == "Enamel kettle"
        text, name = part["content"], part["id"]
        while offset := part.get("next_offset"):
            (part,) = (await call(client, "get_results", ids=[name], offset=offset))["results"]
            text += part["content"]
        assert text == service.get("retrieve", retrieve_id=name)["markdown_content"]
        assert len(text) > 36_000

    async def page_through_a_batch(client):
        urls = [site.url("/long"), site.url("/down"), *["no url"] * 300, site.url("/short")]
        receipt = await call(client, "batch_scrape", urls=urls)
        assert (receipt["total"], receipt["rejected"], len(receipt["items"])) == (303, 300, 20)
        batch = {"batch_id": receipt["batch_id"]}
        await call(client, "wait_batch", timeout_seconds=55, **batch)
        items, page = [], {"cursor": 0}
        while "cursor" in page:
            page = await call(client, "get_batch_items", cursor=page["cursor"], limit=999, **batch)
            items += page["items"]
        assert sorted(item["url"] for item in items) == sorted(urls)
        ids = [f"{batch['batch_id']}_{line}" for line in (1, 303)]
        found = await call(client, "get_results", ids=[*ids, "nothing"], format="text")
        assert sum(len(each["content"]) for each in found["results"]) == 12_000
        assert ["next_offset" in each for each in found["results"]] == [True, False]
        assert found["unknown"] == ["nothing"]
        assert (await call(client, "retry_batch", **batch))["retried_rows"] == 1

    async def give_up_and_err(client):
        pending = await call(client, "scrape", url=site.url("/held"), timeout_seconds=0.1)
        assert pending["status"] == "pending"
        assert pending["waiting_for"]
        receipt = await call(client, "batch_scrape", urls=[site.url("/held")])
        stopped = await call(client, "cancel_batch", batch_id=receipt["batch_id"])
        assert stopped["stopped_by"] == "cancelled"
        gate.open()
        assert "no batch" in await refusal(client, "wait_batch", batch_id="none")
        assert "'proxy'" in await refusal(client, "scrape", url="no url", proxy="x")
        assert "lane" in await refusal(client, "scrape", url="no url", lane="my-browser")
        guide = (await client.call_tool("help", {})).content[0].text
        assert "- heading: " in guide
        example = json.loads(guide.partition("Or declare one: ")[2].splitlines()[0])
        assert await call(client, "batch_scrape", urls=["no url"], contract=example)

    async def use():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {KEY}"}, timeout=80) as http,
            Client(streamable_http_client(f"{service.url}/mcp", http_client=http)) as client,
        ):
            await read_a_long_page(client)
            await page_through_a_batch(client)
            await give_up_and_err(client)

    run_async(use())
