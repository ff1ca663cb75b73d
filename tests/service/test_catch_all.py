from tests.support.shop_pages import home


def test_a_batch_shows_a_catch_all_and_a_single_scrape_does_not_wait(service, site):
    site.default = home()
    scrape = service.post("scrapes", url=site.url("/guides/whittling"))
    assert "Good things" in scrape["result"]["markdown_content"]

    batch = service.submit([site.url(f"/guides/{name}") for name in ("whittling", "wax", "soap")])
    assert service.outcomes(batch) == ["catch_all"] * 3
