import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import openpyxl

from tests.service.serving import FORBIDDEN_ADDRESS, Gate
from tests.support.runs import ROW_SCHEMA, wait_for
from tests.support.site import Reply, article, in_turn


def test_the_receipt_accounts_for_every_item_and_each_gets_its_row(service, site, new_site):
    private = new_site(address=FORBIDDEN_ADDRESS)
    site.routes["/gone"] = Reply("", 404)
    service.finished(service.submit([site.url("/known")]))
    items = [
        {"url": site.url("/a"), "custom_id": "=first", "metadata": {"shelf": "00417"}},
        site.url("/known"),
        site.url("/a?utm_source=x"),
        site.url("/gone"),
        private.url("/"),
        "not a\0url",
        {"custom_id": "no url"},
        {"url": site.url("/b"), "proxy": "x"},
        site.url("/\ud800"),
        None,
    ]
    receipt = service.http.post("/v1/batches", content=json.dumps({"items": items})).json()

    assert (receipt["accepted"], receipt["cached"], receipt["rejected"]) == (3, 1, 6)
    assert [entry["index"] for entry in receipt["items"]] == list(range(10))
    refusals = ["private_address", *["invalid_url"] * 5]
    assert [entry["reason"] or entry["state"] for entry in receipt["items"]] == [
        *["accepted", "cached", "accepted", "accepted"],
        *refusals,
    ]
    assert "'proxy'" in receipt["items"][7]["detail"]
    assert service.outcomes(receipt["id"]) == [*["success"] * 3, "http_error", *refusals]
    assert sorted(site.paths) == ["/a", "/gone", "/known"]
    assert not private.log

    base = f"/v1/batches/{receipt['id']}"
    rows = list(map(json.loads, service.http.get(f"{base}/results.jsonl").content.splitlines()))
    for row, entry in zip(rows, receipt["items"], strict=True):
        ROW_SCHEMA.validate(row)
        assert (row["url"], row["url_hash"]) == (entry["url"], entry["url_hash"])
        assert row["cached"] == (entry["state"] == "cached")
    assert rows[2]["duplicate_of"] == 1
    assert rows[6]["custom_id"] == "no url"
    table = service.http.get(f"{base}/results.csv").content
    first, *rest = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert (first["custom_id"], first["input.shelf"], len(rest)) == ("'=first", "00417", 9)
    book = openpyxl.load_workbook(io.BytesIO(service.http.get(f"{base}/results.xlsx").content))
    _, first, *rest = book["Results"].values
    assert (first[:3], len(rest)) == (("=first", "00417", "success"), 9)
    assert service.http.get(f"{base}/report.json").json()["requested"] == 10

    def lines(**query):
        return sorted(item["line"] for item in service.follow(receipt["id"], limit=2, **query))

    assert lines(status="completed") == [1, 2, 3]
    assert lines(status="failed") == [4, 5, 6, 7, 8, 9, 10]
    assert lines(status="rejected", reason="private_address") == [5]

    hashes = [receipt["items"][index]["url_hash"] for index in (0, 3, 4)]
    found = service.post("results", url_hashes=[*hashes, "0" * 64])
    assert [item["status"] for item in found["items"]] == ["success", "failed", "rejected"]
    assert "Kettle /a" in found["items"][0]["markdown"]
    assert found["unknown"] == ["0" * 64]


def test_a_repeated_submit_makes_one_batch_even_when_sent_at_once(service, site):
    items = [site.url("/once"), *["no url"] * 600]

    def send(_):
        headers = {"Idempotency-Key": site.origin}
        return service.http.post("/v1/batches", json={"items": items}, headers=headers).json()

    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(send, range(4))
    assert service.finished(first["id"])["total_urls"] == 601
    assert all((r["id"], r["items"]) == (first["id"], first["items"]) for r in [*others, send(0)])
    listed = service.get("batches", limit=2)
    assert [batch["total_urls"] for batch in listed["batches"]].count(601) == 1

    changed = {"items": items[:1], "idempotency_key": site.origin}
    refusal = service.http.post("/v1/batches", json=changed)
    assert (refusal.status_code, refusal.json()["code"]) == (422, "idempotency_key_reuse")


def test_cancel_ends_every_row_and_retry_carries_on(service, site):
    site.routes["/p0"] = site.default
    site.default = gate = Gate(site.default)
    batch = service.submit(site.urls(6))
    wait_for(lambda: service.get(f"batches/{batch}")["succeeded"])
    running = service.get(f"batches/{batch}")
    assert "5 of 6" in running["waiting_for"]
    assert running["ask_again_seconds"] >= 1
    assert [item["line"] for item in service.follow(batch, status="pending")] == [2, 3, 4, 5, 6]
    assert service.http.post(f"/v1/batches/{batch}/retry").status_code == 409

    assert service.post(f"batches/{batch}/cancel")["stopped_by"] == "cancelled"
    assert service.outcomes(batch) == ["success", *["cancelled"] * 5]

    gate.open()
    assert service.post(f"batches/{batch}/retry")["retried_rows"] == 5
    assert service.outcomes(batch) == ["success"] * 6
    assert len(site.hits("/p0")) == 1
    nothing = service.post(f"batches/{batch}/retry")
    assert (nothing["retried_rows"], nothing["status"]) == (0, "completed")


def test_a_retry_ends_though_its_host_is_still_paused(service, site):
    site.routes["/a"] = in_turn(Reply("", 429, {"Retry-After": "2"}), article())
    batch = service.submit([site.url("/a")])
    assert service.outcomes(batch) == ["rate_limit"]

    service.post(f"batches/{batch}/retry")
    assert service.outcomes(batch) == ["success"]


def test_reprocess_and_other_formats_need_no_request(service, site):
    table = "<table><tr><th>Size</th><th>Litres</th></tr><tr><td>Large</td><td>2</td></tr></table>"
    site.routes["/a"] = page = article("Copper pan", f'{table}<a href="/next">Next</a>')
    batch = service.submit([site.url("/a")])
    (row,) = service.rows(batch)

    content = service.get("retrieve", retrieve_id=row["url_hash"], formats='["html","text"]')
    assert content["html_content"] == page
    assert "Note 0 on Copper pan" in content["text_content"]
    content = service.get("retrieve", retrieve_id=row["retrieve_id"], formats=["links", "tables"])
    assert content["links_on_page"] == [site.url("/next")]
    assert content["tables"] == ["Size,Litres\r\nLarge,2\r\n"]

    service.post(f"batches/{batch}/reprocess", contract={"fields": {"size": {"css": "td"}}})
    assert service.rows(batch)[0]["data"]["size"] == "Large"
    assert site.paths == ["/a"]


def test_a_list_as_people_paste_it_and_a_page_budget(service, site):
    text = f"\ufeffsku\tlink\r\n007\t{site.url('/a')}\r\n008\t{site.url('/b')}\r\n"
    batch = service.post("batches", list=text, max_pages=1)["id"]
    assert service.outcomes(batch) == ["success", "pages"]
    assert [row["input"] for row in service.rows(batch)] == [{"sku": "007"}, {"sku": "008"}]


def test_batches_are_listed_newest_first_without_scrapes(service, site):
    made = [service.submit(["no url"], name=f"list {n}") for n in range(3)]
    service.post("scrapes", url=site.url("/"))
    first = service.get("batches", limit=2)
    second = service.get("batches", limit=1, cursor=first["cursor"])
    assert [batch["id"] for batch in first["batches"] + second["batches"]] == made[::-1]


def test_twenty_clients_get_every_row_exactly_once(service, site):
    shared = site.urls(10, "/shared")
    site.routes["/shared0"] = in_turn(Reply(article(), delay=0.3))

    def client(number):
        urls = [*site.urls(15, f"/own{number}-"), *shared, "no url"]
        items = service.follow(service.submit(urls), limit=4)
        assert sorted((item["line"], item["url"]) for item in items) == list(enumerate(urls, 1))
        return sum(item["status"] == "success" for item in items)

    with ThreadPoolExecutor(20) as threads:
        assert list(threads.map(client, range(20))) == [25] * 20
    assert len(site.paths) == len(set(site.paths)) == 20 * 15 + 10
    assert site.peak <= 2


def test_a_rule_that_names_a_missing_column_refuses_the_batch(service, site):
    contract = {"extends": "product", "rules": {"price": {"min": "input.Our price"}}}
    items = [site.url("/a"), {"url": site.url("/b"), "metadata": {"Our prize": 5}}]
    refused = service.http.post("/v1/batches", json={"items": items, "contract": contract})
    assert refused.is_client_error
    assert "did you mean Our prize?" in refused.json()["detail"]
    items[1]["metadata"] = {"Our price": 5}
    service.finished(service.submit(items, contract=contract))
