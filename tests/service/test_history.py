import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from batchscraper.ledger import Ledger
from tests.service.serving import KEY, run_async
from tests.service.test_mcp import call, refusal
from tests.support.shop import offer
from tests.support.site import in_turn

CONTRACT = {"fields": {"cost": {"css": ".cost", "type": "number"}}}


def test_history_and_diff_over_http_and_mcp(service, site):
    site.default = offer(5)
    site.routes["/p1"] = in_turn(offer(20), offer(20), offer(15))
    sale, days = site.url("/p1"), []
    for urls in (
        site.urls(4),
        site.urls(4),
        site.urls(2, "/other"),
        [*site.urls(2), site.url("/n")],
    ):
        days.append(service.submit(urls, contract=CONTRACT, force=True))
        service.finished(days[-1])

    def follow(path, **query):
        page = service.get(path, limit=1, **query)
        more = follow(path, **query | {"cursor": page["cursor"]}) if "cursor" in page else []
        return page["items"] + more

    assert [line["data"]["cost"] for line in follow("history", url=sale)] == [20, 20, 15]
    changes = follow("history", url=sale, changes_only=True, fields="cost")
    assert [line["batch"] for line in changes] == [days[0], days[3]]
    diff = f"batches/{days[3]}/diff"
    assert service.get(diff)["before"] == days[1]
    assert [c["change"] for c in follow(diff)] == ["changed", "new", "gone", "gone"]
    assert follow(diff, only="changed,unknown", min_change="30%") == []
    (change,) = follow(diff, url=sale, against=days[0])
    assert change["fields"] == {"cost": {"before": 20, "after": 15}}
    assert follow(diff, url=site.url("/p3"))[0]["reason"] == "left_list"
    for query, status in (("against=batch_0", 404), ("fields=x", 422), ("min_change=x", 422)):
        assert service.http.get(f"/v1/{diff}?{query}").status_code == status

    with Ledger(service.folder) as ledger:
        ledger.pruning.empty([ledger.batch(days[0]).id])
    for path in (f"retrieve?retrieve_id={days[0]}_1", f"batches/{days[0]}/items?markdown=true"):
        assert service.http.get(f"/v1/{path}").json()["code"] == "content_pruned"
    assert "--bodies-only" in service.http.post(f"/v1/batches/{days[0]}/reprocess", json={}).text
    assert service.follow(days[0])[0]["warnings"][-1]["code"] == "pruned"

    async def as_an_agent():
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {KEY}"})
        async with (
            http,
            Client(streamable_http_client(f"{service.url}/mcp", http_client=http)) as mcp,
        ):
            past = await call(mcp, "get_history", url=sale)
            assert [row["data"]["cost"] for row in past["items"]] == [20, 20, 15]
            found = await call(mcp, "diff_batches", batch_id=days[3], only=["changed"])
            assert found["items"][0]["differences"] == [{"path": "cost", "before": 20, "after": 15}]
            assert found["counts"] == {"unchanged": 1, "changed": 1, "new": 1, "gone": 2}
            assert "--bodies-only" in await refusal(mcp, "get_results", ids=[f"{days[0]}_1"])

    run_async(as_an_agent())
