import json

import httpx
import pytest
from parsel import Selector

from tests.service.serving import FORBIDDEN_ADDRESS, KEY

ITEMS = {"items": ["no url"]}
SCRAPE = {"url_to_scrape": "no url"}


def test_every_route_with_data_needs_the_key(service):
    paths = httpx.get(f"{service.url}/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if path != "/healthz"]
    assert len(routes) > 12
    for method, path in [*routes, ("post", "/mcp")]:
        for key in ("", "Bearer wrong", f"Basic {KEY}", "Bearer kéy".encode()):
            response = service.http.request(method, path, headers={"Authorization": key})
            assert (response.status_code, response.json()["code"]) == (401, "invalid_api_key")
    assert httpx.get(f"{service.url}/healthz").json()["status"] == "ok"


def test_the_docs_show_every_route_and_load_nothing(service):
    response = httpx.get(f"{service.url}/docs")
    page = Selector(response.text)
    paths = httpx.get(f"{service.url}/openapi.json").json()["paths"]
    routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert routes < set(page.css("h3::text").getall())
    assert "url_to_scrape *" in page.css("th::text").getall()
    anchors = {f"#{anchor}" for anchor in page.css("::attr(id)").getall()}
    assert set(page.css("::attr(href)").getall()) - anchors == {"/", "openapi.json", "data:,"}
    assert not page.css("script, [src]")
    assert response.headers["content-security-policy"].startswith("default-src 'none'")


@pytest.mark.parametrize("path", ["/", "/v1/batches", "/mcp"])
@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Host", "elsewhere.example"),
        ("Host", "elsewhere.example@localhost"),
        ("Host", "["),
        ("Origin", "https://elsewhere.example"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
    ],
)
def test_other_hosts_and_origins_are_refused(service, path, header, value):
    response = service.http.get(path, headers={header: value})
    assert response.status_code == 403
    assert header in response.json()["detail"]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("batches", b"{nope", 400, "not JSON"),
        ("batches", b'{"items": ["\xff"]}', 400, "UTF-8"),
        pytest.param("batches", b"[" * 100_000, 400, "Recursion", id="nested"),
        ("batches", b"", 422, "body"),
        ("batches", [], 422, "JSON object"),
        ("batches", {}, 422, "either items"),
        ("batches", {"items": []}, 422, "no items"),
        ("batches", {"items": "a.example"}, 422, "items"),
        pytest.param("batches", {"items": [""] * 100_001}, 422, "100,000", id="too many"),
        ("batches", {"list": "%PDF-1.4"}, 422, "PDF"),
        ("batches", ITEMS | {"country": "DE"}, 422, "country"),
        ("batches", ITEMS | {"proxy": "http://127.0.0.1:1"}, 422, "proxy"),
        ("batches", ITEMS | {"allow_private": "10.0.0.0/8"}, 422, "allow_private"),
        ("batches", ITEMS | {"\ud800": 1}, 422, "unicode"),
        ("batches", ITEMS | {"name": "\ud800"}, 422, "name"),
        ("batches", ITEMS | {"metadata": {"a": "\ud800"}}, 422, "metadata"),
        ("batches", ITEMS | {"lane": "my-browser"}, 422, "lane"),
        ("batches", ITEMS | {"max_age": float("nan")}, 422, "max_age"),
        ("batches", ITEMS | {"max_pages": 10**30}, 422, "max_pages"),
        ("batches", ITEMS | {"wait_for": "a[["}, 422, "wait_for"),
        ("batches", ITEMS | {"parser": {"id": "heading.toml"}}, 422, "listing, heading"),
        ("batches", ITEMS | {"contract": "\ud800"}, 422, "contract"),
        ("batches", ITEMS | {"contract": {"python": "x.py"}}, 422, "python"),
        ("batches", ITEMS | {"contract": {"schema": "x.json"}}, 422, "not a path"),
        ("batches", ITEMS | {"webhook": "ftp://a.example"}, 422, "webhook"),
        ("batches", ITEMS | {"webhook": f"http://{FORBIDDEN_ADDRESS}/"}, 422, "private"),
        ("batches", ITEMS | {"links_on_page": {"absolute_links": False}}, 422, "absolute_links"),
        ("batches/none/cancel", {}, 404, "no batch"),
        ("scrapes", {}, 422, "url_to_scrape"),
        ("scrapes", SCRAPE | {"screen_size": "huge"}, 422, "screen_size"),
        ("scrapes", SCRAPE | {"actions": [{"type": "wait"}]}, 422, "actions"),
        ("scrapes", SCRAPE | {"storage": {"expires_in": "30d"}}, 422, "7 days"),
        ("results", {"url_hashes": ["xyz"]}, 422, "url_hashes"),
        ("crawls", {}, 404, "no route"),
    ],
)
def test_a_malformed_body_is_refused_with_its_cause(service, path, body, status, cause):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = service.http.post(f"/v1/{path}", content=content)
    assert response.status_code == status
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("batches/BATCH/items?cursor=-1", 422, "cursor"),
        (f"batches/BATCH/items?cursor={2**63}", 422, "cursor"),
        ("batches/BATCH/items?limit=0", 422, "limit"),
        ("batches/BATCH/items?status=done", 422, "status"),
        ("batches/BATCH/items?reason=luck", 422, "reason"),
        ("batches/BATCH/items?page=2", 422, "page"),
        ("batches/%00%ff/results.csv", 404, "no batch"),
        ("retrieve", 422, "retrieve_id"),
        ("retrieve?retrieve_id=BATCH_2", 404, "no result"),
        ("retrieve?retrieve_id=BATCH_1&formats=pdf", 422, "formats"),
        ("scrapes/BATCH", 404, "no scrape"),
    ],
)
def test_a_malformed_query_is_refused_with_its_cause(service, path, status, cause):
    response = service.http.get("/v1/" + path.replace("BATCH", service.submit(["no url"])))
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_a_body_over_the_limit_is_refused_with_or_without_a_length(service):
    block = b" " * 1_000_000
    for content in (block * 51, (block for _ in range(51))):
        response = service.http.post("/v1/batches", content=content)
        assert (response.status_code, response.json()["code"]) == (413, "body_too_large")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--header", "Cookie: a=b"], "must name"), (["--port", "PORT"], "in use")],
)
def test_a_bad_flag_stops_the_command_before_it_makes_a_folder(
    service, batchscraper, tmp_path, flags, cause
):
    port = service.url.rpartition(":")[2]
    result = batchscraper("serve", "out", *(flag.replace("PORT", port) for flag in flags))
    assert (result.returncode, cause in result.stdout) == (2, True)
    assert not (tmp_path / "out").exists()
