"""A receiver that hangs, a scrape that is sent twice, and a retry that is cancelled."""

from tests.service.serving import Gate, allowed_address
from tests.support.runs import wait_for
from tests.support.site import Reply


def test_webhooks_that_hang_hold_up_no_other_receiver(service, new_site, receiver):
    stuck = new_site(address=allowed_address())
    stuck.default = gate = Gate(lambda hit: Reply())
    try:
        for _ in range(40):
            last = service.submit(["no url"], webhook=stuck.url("/hook"))
        service.finished(last)
        service.submit(["no url"], webhook=receiver.url)
        wait_for(lambda: receiver.posts and len(stuck.paths) >= 8)
        assert len(stuck.paths) == 8
    finally:
        gate.open()
    wait_for(lambda: len(stuck.paths) == 40)


def test_a_scrape_with_an_idempotency_key_is_made_once(service, site):
    def scrape(path):
        body, headers = {"url": site.url(path)}, {"Idempotency-Key": site.origin}
        return service.http.post("/v1/scrapes", json=body, headers=headers)

    assert scrape("/a").json()["id"] == scrape("/a").json()["id"]
    assert scrape("/b").json()["code"] == "idempotency_key_reuse"
    assert site.paths == ["/a"]


def test_a_cancelled_retry_keeps_the_reasons_of_its_rows(new_service, site):
    service = new_service("--retries", "1")
    site.default = lambda hit: Reply("", 500)
    batch = service.submit(site.urls(2))
    before = service.outcomes(batch)
    site.default = lambda hit: Reply("", 500, {"Retry-After": "100"})
    service.post(f"batches/{batch}/retry")
    wait_for(lambda: "is asked again" in str(service.get(f"batches/{batch}")))
    service.post(f"batches/{batch}/cancel")
    assert service.outcomes(batch) == before
