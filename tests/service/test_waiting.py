"""A batch that cannot go on says why, and holds up no other."""

from tests.service.serving import allowed_address
from tests.support.runs import wait_for
from tests.support.site import Reply


def test_a_missing_model_a_rate_limit_and_a_lost_network(new_service, new_site, receiver):
    receiver.status = 503
    service = new_service("--model-url", receiver.url, "--retries", "1")
    first, second, later = (new_site(address=allowed_address()) for _ in range(3))

    def waits_for(batch, cause):
        wait_for(lambda: cause in service.get(f"batches/{batch}", wait=0.1)["waiting_for"], 60)

    contract = {"ask_model": True, "fields": {"maker": {"type": "text"}}}
    asking = service.submit([first.url("/")], contract=contract)
    waits_for(asking, "model")
    second.routes["/busy"] = Reply("", 429, {"Retry-After": "100"})
    limited = service.submit([second.url("/busy")])
    waits_for(limited, "429")
    assert service.get(f"batches/{limited}")["ask_again_seconds"] == 30
    for batch in (asking, limited):
        service.post(f"batches/{batch}/cancel")
        assert service.outcomes(batch) == ["cancelled"]

    third, fourth = (new_site(address=allowed_address()) for _ in range(2))
    service.finished(service.submit([third.url("/"), fourth.url("/")]))
    for site in (first, second, third, fourth):
        site.close()
    cut_off = service.submit([third.url("/a"), fourth.url("/a")])
    waits_for(cut_off, "network")
    assert service.outcomes(service.submit([later.url("/")])) == ["success"]
    assert service.outcomes(cut_off) == ["connection_error"] * 2
