import socket
from pathlib import Path

import pytest

from batchscraper.operations.folders import status
from tests.support.runs import BATCHSCRAPER, finish, read_jsonl, start, wait_for
from tests.support.shop import offer, write_contract
from tests.support.site import DROP, Reply

WAITING_PARSER = """
import os, time

CONTRACT = {"fields": {"cost": {"type": "number"}}}

def parse(page):
    while page.capture.url.endswith("/p2") and os.path.exists("hold"):
        time.sleep(0.01)
    return {"cost": None if page.capture.url.endswith("/p0") else 1}
"""


def test_rows_are_recovered_and_lost_with_no_request(crawl, batchscraper, site, tmp_path):
    site.default = offer(5, css_class="now")
    site.routes.update({"/p0": offer(9), "/p3": Reply("Down", 500), "/p4": DROP})
    contract = write_contract(tmp_path)
    urls = [*site.urls(6), site.url("/p1#again")]
    out = crawl(urls, contract=contract, retries=0, max_pages=5, header="Cookie: a=b")
    before, requests = out.rows, len(site.log)

    write_contract(tmp_path, ".now")
    done = batchscraper("reprocess", "out")
    assert f"batchscraper reprocess out --contract {contract}" in done.stdout.splitlines()[0]
    assert "Rows recovered: 0. Rows lost: 0." in done.stdout
    assert out.rows == before

    done = batchscraper("reprocess", "out", "--contract", contract, "--formats", "markdown,text")
    assert "has changed" not in done.stdout
    assert (done.returncode, done.stdout.splitlines()[-1]) == (
        0,
        "Rows recovered: 3. Rows lost: 1.",
    )
    assert out.outcomes == [
        "schema_violation", "success", "success", "http_error", "connection_error", "pages",
        "success",
    ]  # fmt: skip
    assert [row["data"]["cost"] for row in read_jsonl(out.path / "valid.jsonl")] == [5, 5]
    assert len(list((out.path / "pages").glob("*.txt"))) == 2
    assert (out.report["recovery_rate"], out.report["stopped_by"]) == (3 / 6, "pages")
    for key in ("fetched_at", "attempts", "raw_sha256"):
        assert [row[key] for row in out.rows] == [row[key] for row in before]
    assert len(site.log) == requests

    after = out.rows
    (tmp_path / "shop.toml").write_text("[fields")
    assert batchscraper("reprocess", "out", "--contract", contract).returncode == 2
    assert (status(out.path).state, out.rows) == ("finished", after)


def test_a_killed_reprocess_loses_no_row_and_no_count(crawl, batchscraper, site, tmp_path):
    out = crawl(site.urls(3))
    (tmp_path / "shop.py").write_text(WAITING_PARSER)
    (tmp_path / "hold").touch()
    command = ["reprocess", "out", "--contract", "shop.py", "-s", "BATCHSCRAPER_READERS=3"]
    process = start([*BATCHSCRAPER, *command], tmp_path)
    wait_for(lambda: status(out.path).counts["by_status"].get("invalid"))
    process.kill()
    (tmp_path / "hold").unlink()
    finish(process)
    assert status(out.path).state == "paused"

    assert "Rows recovered: 0. Rows lost: 1." in batchscraper(*command).stdout
    assert out.outcomes == ["schema_violation", "success", "success"]
    assert len(site.paths) == 3


def test_a_model_is_asked_only_when_this_command_names_it(crawl, batchscraper, site, tmp_path):
    site.default = offer(5)
    contract = write_contract(tmp_path, more='colour = { type = "text" }')
    Path(contract).write_text("ask_model = true\n" + Path(contract).read_text())
    with socket.create_server(("127.0.0.1", 0)) as model:
        model_url = f"http://127.0.0.1:{model.getsockname()[1]}/v1"
        out = crawl(site.urls(1), model_url=model_url)
        done = batchscraper("reprocess", "out", "--contract", contract)
        assert done.returncode == 0, done.stdout
        assert "no_answer" in [warning["code"] for warning in out.row["warnings"]]
        model.setblocking(False)
        with pytest.raises(BlockingIOError):
            model.accept()

        command = ["reprocess", "out", "--model-url", model_url, "--model-name", "small"]
        process = start([*BATCHSCRAPER, *command], tmp_path)
        model.settimeout(90)
        connection, _ = model.accept()
        with connection, connection.makefile("rb") as request:
            assert request.readline().startswith(b"POST /v1/chat/completions")
        process.kill()
        finish(process)
