"""A page that hangs or kills its reader costs only its own row."""

import sys

import pytest

CONTRACT = """
import os, time

CONTRACT = {"fields": {"name": {"type": "text"}}}

def parse(page):
    if page.capture.url.endswith("/hang"):
        time.sleep(600)
    if page.capture.url.endswith("/crash"):
        os._exit(9)
    if page.capture.url.endswith("/greedy"):
        held = b"x" * 600_000_000
        os.abort()  # as a compiled library does when it gets no more memory
    return {"name": "kettle"}
"""


def test_a_page_that_hangs_or_kills_its_reader_is_a_failure_row(crawl, site, tmp_path):
    (tmp_path / "hostile.py").write_text(CONTRACT)
    urls = [site.url(path) for path in ("/a", "/hang", "/b", "/crash", "/c")]
    out = crawl(urls, {"BATCHSCRAPER_READ_SECONDS": 5}, contract=str(tmp_path / "hostile.py"))
    assert out.outcomes == ["success", "internal_error", "success", "internal_error", "success"]
    assert "took over 5 s" in out.rows[1]["detail"]
    assert "crashed the reader" in out.rows[3]["detail"]
    assert len(site.paths) == 5


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited only on Linux")
def test_a_page_that_uses_up_the_readers_memory_is_too_large(crawl, site, tmp_path):
    (tmp_path / "hostile.py").write_text(CONTRACT)
    out = crawl([site.url("/greedy"), site.url("/a")], contract=str(tmp_path / "hostile.py"))
    assert out.outcomes == ["too_large", "success"]
