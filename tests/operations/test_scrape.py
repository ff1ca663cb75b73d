import asyncio
import signal
import sys

import pytest

import batchscraper
from batchscraper.ledger.lock import is_busy
from tests.support.runs import Folder, finish, start, wait_for, write_list
from tests.support.site import HANG, article, in_turn


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_two_calls_in_a_running_event_loop_keep_their_own_rows(site, tmp_path, capsys):
    asyncio.get_running_loop()
    site.routes["/a"] = in_turn(article("Monday"), article("Tuesday"))
    items = [{"link": site.url("/a"), "sku": "007", "size": 1.5}, {"link": float("nan")}]
    first = batchscraper.scrape(iter(items), header="X-Key: k3y", settings={"DOWNLOAD_DELAY": 0})
    assert "2 rows: 1 succeeded" in capsys.readouterr().err
    second = batchscraper.scrape(items, min_valid_rate=1, quiet=True)
    assert capsys.readouterr().err == ""

    assert first.folder == second.folder
    assert first.folder.parent == tmp_path / "output"
    assert [result.rows[0]["title"] for result in (first, second)] == ["Monday", "Tuesday"]
    assert [row["reason"] for row in first.rows] == [None, "invalid_url"]
    assert first.rows[-2]["input"] == {"sku": "007", "size": "1.5"}
    assert second.rows[:] == Folder(second.folder).rows
    assert (first.report["requested"], first.exit_code, second.exit_code) == (2, 0, 3)
    assert site.hits("/a")[0].headers["X-Key"] == "k3y"


class Frame(list):
    columns = ("url",)


@pytest.mark.parametrize(
    ("urls", "options", "cause"),
    [
        (["a.example"], {"perhost": 1}, "did you mean per_host"),
        ("missing.txt", {}, "no such file"),
        ([], {}, "no entries"),
        ({"url": "a.example"}, {}, "iterable of URLs"),
        (Frame(["url"]), {}, "data frame"),
        (["a.example"], {"settings": {"ITEM_PIPELINES": {Frame: 1}}}, "plain values"),
    ],
)
def test_bad_input_raises_and_touches_nothing(urls, options, cause, tmp_path):
    with pytest.raises(batchscraper.InputError, match=cause):
        batchscraper.scrape(urls, **options)
    assert list(tmp_path.iterdir()) == []


def test_a_crawler_that_cannot_start_raises_with_the_cause():
    with pytest.raises(batchscraper.CommandError, match="No module named 'nowhere'"):
        batchscraper.scrape(["x"], settings={"ITEM_PIPELINES": {"nowhere.Pipe": 1}}, quiet=True)


SCRIPT = """
import pathlib, sys
import batchscraper
assert "pydantic" not in sys.modules
try:
    result = batchscraper.scrape(pathlib.Path("list.txt"), delay=0, per_host=1)
except KeyboardInterrupt:
    sys.exit("interrupted")
print([row["status"] for row in result.rows])
"""


def test_a_script_without_a_guard_pauses_when_interrupted_or_killed(site, tmp_path):
    site.routes["/p1"] = in_turn(HANG, HANG, article())
    write_list(tmp_path / "list.txt", site.urls(2))
    (tmp_path / "script.py").write_text(SCRIPT)
    command, out = [sys.executable, "script.py"], Folder(tmp_path / "output/list")

    script = start(command, tmp_path)
    wait_for(lambda: site.hits("/p1"))
    script.send_signal(signal.SIGINT)
    assert finish(script).stdout.endswith("Paused: the same command carries on.\ninterrupted\n")
    assert out.outcomes[1] == "pending"

    script = start(command, tmp_path)
    wait_for(lambda: len(site.hits("/p1")) == 2)
    script.kill()
    finish(script)
    wait_for(lambda: not is_busy(out.path), timeout=25)

    assert "['success', 'success']" in finish(start(command, tmp_path)).stdout
    assert len(site.hits("/p0")) == 1
