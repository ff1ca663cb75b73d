import json
import os
import pty
import re

import pytest

from tests.support.browsers import needs_browser
from tests.support.runs import BATCHSCRAPER, ROOT, Folder, finish, start, write_list
from tests.support.site import Reply, article


def test_both_commands_write_the_same_folder_without_noise(
    batchscraper, scrapy_crawl, site, tmp_path
):
    site.routes["/p1"] = Reply("", 404)
    write_list(tmp_path / "my list.txt", [*site.urls(2), "nonsense"])
    out = Folder(tmp_path / "output/my list")

    def rows():
        return [row | {"fetched_at": None} for row in out.rows]

    by_scrapy = scrapy_crawl("-a", "urls=my list.txt", "-a", "main_content=false")
    first = rows()
    by_us = batchscraper("run", "--no-main-content", "my list.txt")
    assert (by_scrapy.returncode, by_us.returncode) == (0, 0)
    assert rows() == first
    for result in (by_scrapy, by_us):
        assert "3 rows: 1 succeeded, 2 failed, 0 pending" in result.stdout
        assert "1 failed: http_error (collection queue)" in result.stdout
        assert "[scrapy" not in result.stdout
    assert "as the last one is finished" in by_us.stdout
    status = json.loads(batchscraper("status", out.path, "--json").stdout)
    assert (status["state"], status["succeeded"]) == ("finished", 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-a", "urls=missing.txt"], "missing.txt"),
        (["-a", "urls=list.txt", "-a", "perhost=4"], "did you mean per_host?"),
        (["-a", "urls=list.txt", "-O", "list.txt/feed.csv"], "cannot be written"),
    ],
)
def test_bad_input_is_exit_2_before_any_output_is_touched(scrapy_crawl, tmp_path, arguments, cause):
    write_list(tmp_path / "list.txt", ["http://127.0.0.1:1/"])
    (tmp_path / "old.jsonl").write_text("yesterday")
    result = scrapy_crawl(*arguments, "-O", "old.jsonl")
    assert (result.returncode, cause in result.stdout) == (2, True)
    assert "Traceback" not in result.stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["list.txt", "old.jsonl"]
    assert (tmp_path / "old.jsonl").read_text() == "yesterday"


def test_flags_are_judged_as_spider_arguments_are(batchscraper):
    result = batchscraper("run", "http://127.0.0.1:1/", "--per-host", "many")
    assert (result.returncode, "Bad option per_host=many" in result.stdout) == (2, True)


def test_a_list_on_standard_input_and_exit_3(batchscraper, site):
    result = batchscraper("run", "-", "--min-valid-rate", "0.9", stdin=f"{site.url('/a')}\nno\n")
    assert (result.returncode, "1 of 2 rows are valid" in result.stdout) == (3, True)


def test_a_terminal_gets_a_progress_bar(site, tmp_path):
    site.routes["/p1"] = Reply(article(), delay=3)
    ours, theirs = pty.openpty()
    command = [*BATCHSCRAPER, "run", *site.urls(2)]
    process = start(command, tmp_path, {"TERM": "xterm", "COLUMNS": "100"}, stderr=theirs)
    os.close(theirs)
    screen = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        while b"pending" not in screen:
            screen += terminal.read(4096)
        assert finish(process).returncode == 0
    assert "━" in screen.decode()
    assert "/2 rows: " in screen.decode()


def test_check_prints_the_manifest_and_fetches_no_page(batchscraper, site, tmp_path):
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /b"
    urls = [site.url(path) for path in ("/a", "/a?utm_source=x", "/b")]
    (tmp_path / "list.csv").write_text("url,sku\n" + "".join(f"{url},=007\n" for url in urls))
    plain = batchscraper("check", "list.csv")
    assert site.log == []
    assert "Entries: 3 (2 to fetch, 1 duplicate)." in plain.stdout
    assert "Least time that the host limits allow: 0.5 s" in plain.stdout
    decided = batchscraper("check", "list.csv", "--robots")
    assert "robots_disallowed,disallowed,'=007" in decided.stdout
    assert site.paths == []


@needs_browser
def test_the_demo_shows_each_case(batchscraper, tmp_path):
    result = batchscraper("demo")
    assert (result.returncode, "39.00 EUR" in result.stdout) == (0, True)
    shown = re.findall(r"^/.*", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    printed = [line.split() for line in result.stdout.splitlines()]
    assert [line.split() in printed for line in shown] == [True] * 6
    assert Folder(tmp_path / "output/demo").outcomes == [
        *["success"] * 5,
        *["http_error", "robots_disallowed", "login_wall", "soft_404", "rule_violation"],
    ]


def test_the_demo_says_how_to_get_a_missing_browser(batchscraper, tmp_path):
    result = batchscraper("demo", env={"BATCHSCRAPER_BROWSER": "/no/chrome"})
    assert result.returncode == 0
    assert "/scale: The content is built by JavaScript. BATCHSCRAPER_BROWSER" in result.stdout
    assert Folder(tmp_path / "output/demo").outcomes[4] == "needs_browser"
