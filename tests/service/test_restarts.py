"""Real kills, and batches that a command began."""

import signal
import stat

from standardwebhooks import Webhook

from batchscraper.ledger.lock import is_busy
from tests.service.serving import WEBHOOK_SECRET, Gate, allowed_address
from tests.support.runs import BATCHSCRAPER, Folder, finish, start, wait_for, write_list


def test_kills_lose_no_item_and_no_webhook(new_service, site, receiver):
    gates = [Gate(site.default) for _ in range(2)]
    site.routes |= {f"/p{n}": gates[n // 20] for n in (10, 11, 20, 21)}
    service = new_service()
    receiver.status = 500
    batch = service.submit(site.urls(30), webhook=receiver.url, metadata={"job": "7"})

    wait_for(lambda: "/p11" in site.paths)
    service.kill_crawler()
    gates[0].open()
    wait_for(lambda: "/p21" in site.paths)
    service.process.kill()
    wait_for(lambda: not is_busy(service.folder), timeout=20)  # its crawler has gone with it
    gates[1].open()

    service = new_service()
    assert service.outcomes(batch) == ["success"] * 30
    assert len(site.paths) <= 30 + 4  # only what was in flight is fetched again
    wait_for(lambda: service.get(f"batches/{batch}")["webhook"]["attempts"])
    service.process.kill()
    receiver.status = 204

    service = new_service()
    wait_for(lambda: service.get(f"batches/{batch}")["webhook"]["state"] == "delivered")
    events = [Webhook(WEBHOOK_SECRET).verify(body, headers) for headers, body in receiver.posts]
    assert [event["delivery_attempt"] for event in events[:2]] == ["1/5", "2/5"]
    ids = {event["id"] for event in events} | {sent["Webhook-Id"] for sent, _ in receiver.posts}
    assert len(ids) == 1
    data = events[-1]["data"]
    assert (data["id"], data["items_completed"], data["metadata"]) == (batch, 30, {"job": "7"})


def test_paused_batches_carry_on_unless_they_ran_as_someone_else(new_service, new_site, tmp_path):
    def pause(name, *flags):
        site = new_site(address=allowed_address())
        site.routes["/p2"] = gate = Gate(site.default)
        urls = write_list(tmp_path / f"{name}.txt", site.urls(4))
        command = [*BATCHSCRAPER, "run", urls, "--out", "out", "--per-host", "1", *flags]
        process = start(command, tmp_path)
        wait_for(lambda: "/p2" in site.paths)
        process.send_signal(signal.SIGINT)
        assert finish(process).returncode == 130
        gate.open()
        return site

    signed_in = pause("signed-in", "--header", "Cookie: session=1")
    plain = pause("plain")
    service = new_service(env={"BATCHSCRAPER_API_KEY": "", "BATCHSCRAPER_WEBHOOK_SECRET": ""})
    key_file = service.folder / "api-key"
    key = key_file.read_text().strip()
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    assert key not in service.log
    service.http.headers["Authorization"] = f"Bearer {key}"

    carried_on, left = [batch["id"] for batch in service.get("batches")["batches"]]
    service.finished(carried_on)
    folder = Folder(service.folder)
    assert [row["url"] for row in folder.rows] == plain.urls(4)
    assert folder.outcomes == ["success"] * 4
    assert len(plain.hits("/p0")) == 1

    assert "header cookie" in service.get(f"batches/{left}")["waiting_for"]
    service.post(f"batches/{left}/cancel")
    assert service.outcomes(left)[2:] == ["cancelled"] * 2
    assert service.http.post(f"/v1/batches/{left}/retry").json()["code"] == "batch_not_runnable"
    assert signed_in.paths == ["/p0", "/p1", "/p2"]

    service.process.send_signal(signal.SIGINT)
    assert service.process.wait(30) == 130
    assert not is_busy(service.folder)
    assert "Traceback" not in service.log
