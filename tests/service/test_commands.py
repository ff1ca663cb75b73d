"""Commands on a service's batch, while the service runs and after it has stopped."""

import json

from tests.support.runs import read_jsonl
from tests.support.site import HANG, Reply, article, in_turn


def test_a_command_acts_on_the_batch_that_it_names(new_service, batchscraper, site, tmp_path):
    site.routes.update(
        {
            "/p0": in_turn(Reply("", 503), article()),
            "/p1": in_turn(Reply("", 404), article("Pan")),
            "/slow": HANG,
        }
    )
    service = new_service()
    first = service.submit(site.urls(2))
    service.finished(first)
    cancelled = service.submit([site.url("/slow")])
    service.post(f"batches/{cancelled}/cancel")
    service.finished(cancelled)

    def listed():
        found = json.loads(batchscraper("status", "out", "--all", "--json").stdout)
        return [(each["succeeded"], each["stopped_by"]) for each in found]

    done = batchscraper("retry", "out", "--batch", first, "--timeout", "5")
    assert (done.returncode, "Leave out --timeout" in done.stdout) == (2, True)
    done = batchscraper("retry", "out", "--batch", first)
    assert (done.returncode, "Rows recovered: 1." in done.stdout) == (0, True), done.stdout
    assert (
        batchscraper("reprocess", "out", "--batch", first, "--contract", "article").returncode == 0
    )
    assert batchscraper("export", "out", "--batch", first).returncode == 0
    assert [row["contract"] for row in read_jsonl(tmp_path / "out/results.jsonl")] == [
        "article"
    ] * 2

    service.close()
    done = batchscraper("retry", "out", "--batch", first, "--reason", "http_error")
    assert (done.returncode, "Rows recovered: 1." in done.stdout) == (0, True), done.stdout
    assert batchscraper("retry", "out", "--reason", "timeout").returncode == 0
    assert listed() == [(2, None), (0, "cancelled")]
