"""A contract that asks a model, through the service."""

import threading
from http.server import ThreadingHTTPServer

import pytest

from tests.crawl.test_asking import Model
from tests.service.serving import Gate
from tests.support.runs import wait_for

CONTRACT = {"ask_model": True, "fields": {"hob": {"type": "text"}}}


def answer(request):
    return {"hob": "induction"}


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.answer = [], answer
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_cancelling_and_reprocessing_while_the_model_is_slow_down_and_back(
    new_service, site, model
):
    service = new_service("--model-url", f"http://127.0.0.1:{model.server_port}/v1")

    def waits_for(batch, cause):
        wait_for(lambda: cause in service.get(f"batches/{batch}", wait=0.1)["waiting_for"])

    model.answer = gate = Gate(answer)
    slow = service.submit(site.urls(6, "/slow"), contract=CONTRACT)
    waits_for(slow, "the model's answer: 6")
    service.post(f"batches/{slow}/cancel")
    assert service.outcomes(slow) == ["cancelled"] * 6
    gate.open()

    model.answer = lambda request: 503
    stopped = service.submit(site.urls(3), max_pages=2)
    assert service.outcomes(stopped) == ["success", "success", "pages"]
    service.post(f"batches/{stopped}/reprocess", contract=CONTRACT)
    waits_for(stopped, "answers 503")
    service.post(f"batches/{stopped}/cancel")
    rows = service.rows(stopped)[:2]
    assert all(row["warnings"][-1]["code"] == "no_answer" for row in rows)

    service.post(f"batches/{stopped}/reprocess")
    waits_for(stopped, "answers 503")
    model.answer = answer
    assert [row["data"] for row in service.rows(stopped)] == [{"hob": "induction"}] * 2 + [None]
    assert len(site.paths) == 8
