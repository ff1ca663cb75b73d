"""Fields from a language model, against a mock of an OpenAI-compatible endpoint."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from batchscraper.model.errors import InputError
from batchscraper.operations.folders import status
from tests.support.runs import wait_for
from tests.support.site import Reply, article

CONTRACT = """
ask_model = true
[fields]
title = "h1"
maker = { description = "Who makes it" }
price = { type = "price" }
litres = { type = "number", required = false }
released = { type = "date", required = false }
colours = { of = "text", required = false }
parts = { required = false, fields = { name = {}, grams = { type = "integer" } } }
"""
PAGE = article(
    extra="<p>Made by <a href='/t'>Tern Works</a> since 3 March 2021, in red and teal, for "
    "1.299,00 €. The lid weighs 120 g.</p>"
)
GOOD = {"maker": "tern works", "price": "1299.00", "litres": None}


def completion(said, finish_reason="stop", **usage):
    content = said if isinstance(said, str) else json.dumps(said)
    choice = {"message": {"content": content}, "finish_reason": finish_reason}
    return Reply(json.dumps({"choices": [choice], "usage": usage}))


def refusal(status, message, code=None, **headers):
    return Reply(json.dumps({"error": {"message": message, "code": code}}), status, headers)


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        said = self.server.answer(request)
        self.server.last_headers = self.headers
        reply = said if isinstance(said, Reply) else completion(said)
        body = reply.body.encode()
        self.send_response(said if isinstance(said, int) else reply.status)
        for header in reply.headers.items():
            self.send_header(*header)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def model(site, monkeypatch):
    monkeypatch.setattr("batchscraper.crawl.llm.client._FIRST_PAUSE", 0.05)
    site.routes["/p0"] = PAGE
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.answer = [], lambda request: GOOD
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def options(model, tmp_path):
    (tmp_path / "kettles.toml").write_text(CONTRACT)
    url = f"http://127.0.0.1:{model.server_port}/v1"
    return {"contract": str(tmp_path / "kettles.toml"), "model_url": url, "model_name": "small"}


def test_empty_fields_are_asked_for_and_only_what_the_page_says_is_kept(
    crawl, site, model, options, monkeypatch
):
    monkeypatch.setenv("BATCHSCRAPER_MODEL_KEY", "s3cret")
    model.answer = lambda request: (
        GOOD
        | {
            "title": "Not asked for",
            "litres": "12",
            "released": "2021-03-03",
            "colours": ["red", "tea", "gold", "teal"],
            "parts": [{"name": "lid", "grams": 120}, {"name": "whistle", "grams": "15"}],
        }
    )
    out = crawl(site.urls(1), **options)
    assert (out.row["status"], out.row["data"]) == (
        "success",
        {
            "title": "Enamel kettle",
            "maker": "tern works",
            "price": 1299,
            "litres": None,
            "released": "2021-03-03",
            "colours": ["red", "teal"],
            "parts": [{"name": "lid", "grams": 120}],
        },
    )
    dropped = [note["path"] for note in out.row["warnings"] if note["code"] == "not_on_page"]
    assert dropped == ["litres", "colours.1", "colours.2", "parts.1.name", "parts.1.grams"]
    ((path, key, request),) = model.requests
    assert (path, key, request["model"]) == ("/v1/chat/completions", "Bearer s3cret", "small")
    asked = request["response_format"]["json_schema"]["schema"]["properties"]
    assert "title" not in asked
    assert asked["maker"]["description"] == "Who makes it"
    assert out.contains("s3cret") == []


def test_the_contract_judges_what_is_left(crawl, site, model, options):
    model.answer = lambda request: GOOD | {"price": "299"}
    row = crawl(site.urls(1), **options).row
    assert (row["reason"], row["data"]["price"]) == ("schema_violation", None)


def test_stored_answers_serve_reprocess_and_an_unchanged_page(
    crawl, batchscraper, site, model, options, tmp_path
):
    crawl(site.urls(1), **options)
    out = crawl(site.urls(1), **options)
    (tmp_path / "kettles.toml").write_text(CONTRACT + "weight = { required = false }")
    assert batchscraper("reprocess", "out", "--contract", "kettles.toml").returncode == 0
    assert (out.row["status"], out.row["data"]["price"]) == ("success", 1299)
    assert [(note["path"], note["code"]) for note in out.row["warnings"]] == [
        ("weight", "no_answer")
    ]
    assert len(model.requests) == 1


@pytest.mark.parametrize("fault", [503, 401])
def test_rows_wait_for_an_unavailable_model(crawl, site, model, options, tmp_path, fault):
    seen = []
    model.answer = lambda request: GOOD if seen else fault

    def watch():
        wait_for(lambda: model.requests)
        seen.append(wait_for(lambda: (s := status(tmp_path / "out").counts)["waiting_for"] and s))

    watcher = threading.Thread(target=watch)
    watcher.start()
    out = crawl(site.urls(1), **options)
    watcher.join()
    assert (seen[0]["pending"], f"answers {fault}" in seen[0]["waiting_for"]) == (1, True)
    assert (out.outcomes, out.report["waiting_for"]) == (["success"], None)


def test_a_time_budget_ends_the_wait(crawl, site, model, options):
    model.answer = lambda request: 503
    assert crawl(site.urls(1), max_time=3, **options).outcomes == ["time"]


def test_a_server_without_schemas_and_a_page_that_it_cannot_answer(crawl, site, model, options):
    def answer(request):
        if "response_format" in request:
            return 400
        is_cut_off = "/p1" in request["messages"][-1]["content"]
        return '{"maker": "Ter' if is_cut_off else f"Here it is:\n```json\n{json.dumps(GOOD)}\n```"

    model.answer = answer
    out = crawl(site.urls(2), **options)
    assert out.outcomes == ["success", "schema_violation"]
    assert "no JSON object" in out.rows[1]["warnings"][-1]["message"]


def test_a_cut_reply_is_asked_for_again_and_never_stored(crawl, site, model, options):
    site.default = lambda hit: PAGE.replace("lid", f"lid {hit.path}")
    whole = json.dumps(GOOD | {"parts": [{"name": "lid", "grams": 120}] * 2})
    cut = whole[: whole.rindex("grams")]

    def answer(request):
        prompt = request["messages"][-1]["content"]
        if "/p2" in prompt:
            return completion(cut, None)
        has_room = request.get("max_tokens", 0) > 2000 and "/p1" not in prompt
        return completion(whole) if has_room else completion(cut, "length")

    model.answer = answer
    first, *others = crawl(site.urls(3), **options).rows
    assert (first["status"], len(first["data"]["parts"])) == ("success", 2)
    for row in others:
        assert (row["status"], bool(row["data"]["parts"])) == ("invalid", False)
        assert "cuts its reply short" in row["warnings"][-1]["message"]


@pytest.mark.parametrize(
    "fault",
    [
        refusal(404, "No such model for k3y-of-mine", "model_not_found"),
        refusal(400, "You must provide a model, k3y-of-mine"),
        refusal(429, "No quota is left for k3y-of-mine", "insufficient_quota"),
    ],
)
def test_an_error_that_no_wait_will_fix_stops_the_run_and_is_shown(
    crawl, site, model, options, fault, capfd, monkeypatch
):
    monkeypatch.setenv("BATCHSCRAPER_MODEL_KEY", "k3y-of-mine")
    model.answer = lambda request: fault
    assert crawl(site.urls(1), **options).exit_code == 1
    message = json.loads(fault.body)["error"]["message"]
    assert message.replace("k3y-of-mine", "***") in capfd.readouterr().err
    model.answer = lambda request: GOOD
    assert crawl(site.urls(1), **options | {"model_name": "other"}).outcomes == ["success"]
    assert site.paths == ["/p0"]


def test_retry_after_is_obeyed(crawl, site, model, options):
    times = []

    def answer(request):
        times.append(time.monotonic())
        return GOOD if times[1:] else refusal(429, "Slow down", **{"Retry-After": "1"})

    model.answer = answer
    assert crawl(site.urls(1), **options).outcomes == ["success"]
    assert times[1] - times[0] >= 1


def test_a_reasoning_model_on_azure_keeps_its_schema(crawl, site, model, options, monkeypatch):
    def answer(request):
        if "max_tokens" in request:
            return refusal(400, "No 'max_tokens' here. Use 'max_completion_tokens' instead.")
        return refusal(400, "'temperature' must be 1") if "temperature" in request else GOOD

    monkeypatch.setenv("BATCHSCRAPER_MODEL_KEY", "s3cret")
    model.answer = answer
    options["model_url"] += "?api-version=2024-10-21"
    assert crawl(site.urls(1), **options).outcomes == ["success"]
    path, bearer, request = model.requests[-1]
    assert (path, bearer) == ("/v1/chat/completions?api-version=2024-10-21", None)
    assert model.last_headers["api-key"] == "s3cret"
    assert {"response_format", "max_completion_tokens"} <= request.keys()


def test_a_prompt_that_the_server_cuts_in_silence_is_shortened(crawl, site, model, options):
    notes = "".join(f"<p>Care step {n} is to rinse it and dry it well.</p>" for n in range(250))
    site.routes["/p0"] = PAGE.replace("</article>", f"{notes}</article>")

    def answer(request):
        tokens = len(request["messages"][-1]["content"]) // 3
        return completion(GOOD if tokens < 2048 else {}, prompt_tokens=min(tokens, 2048))

    model.answer = answer
    row = crawl(site.urls(1), **options).row
    assert (row["status"], row["warnings"][-1]["code"]) == ("success", "prompt_shortened")


@pytest.mark.parametrize(
    "url", [None, "localhost:8080", "http://a:key@localhost/v1", "http://localhost/v1?key=k"]
)
def test_a_contract_that_asks_needs_an_endpoint(crawl, site, options, url):
    with pytest.raises(InputError, match="model_url"):
        crawl(site.urls(1), **options | {"model_url": url})
