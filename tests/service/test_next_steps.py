import json

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.service.serving import KEY, run_async
from tests.service.test_mcp import call
from tests.support.browsers import fill, needs_browser, shell
from tests.support.site import Reply


@needs_browser
def test_an_agent_can_take_each_next_step_as_it_is_written(service, site):
    site.routes |= {"/in": Reply("", 401), "/slow": Reply("", 429), "/app": shell(fill())}
    batch = service.submit([*map(site.url, site.routes.keys() - {"/robots.txt"})], lane="http")
    assert sorted(service.outcomes(batch)) == ["login_wall", "needs_browser", "rate_limit"]
    del site.routes["/in"], site.routes["/slow"]

    async def follow():
        async with httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {KEY}"}, timeout=60
        ) as http:
            transport = streamable_http_client(f"{service.url}/mcp", http_client=http)
            async with Client(transport) as client:
                for item in (await call(client, "get_batch_items", batch_id=batch))["items"]:
                    assert not any(word in str(item) for word in ("option", "delay", "my-browser"))
                    tool, arguments = item["next"].partition("Call ")[2].split(" ", 1)
                    await call(client, tool, **json.loads(arguments))
                    await call(client, "wait_batch", batch_id=batch, timeout_seconds=55)

    run_async(follow())
    assert service.outcomes(batch) == ["success"] * 3
