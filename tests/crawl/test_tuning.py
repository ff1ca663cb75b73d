"""The savings in Scrapy take effect, and hide nothing that was asked for."""


def test_a_run_imports_nothing_slow_and_keeps_its_debug_log_and_stats(batchscraper, site):
    arguments = ("run", site.url("/a"), "--out", "out", "-s", "LOG_LEVEL=DEBUG")
    output = batchscraper(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stdout
    assert "scrapy.crawler" in output
    assert "aiohttp" not in output
    assert "scrapy.core.downloader.contextfactory" not in output
    assert "Crawled (200)" in output
    assert "'rows/status_count/success': 1" in output
