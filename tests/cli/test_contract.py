import json

import pytest

from batchscraper.model.errors import InputError
from batchscraper.operations.samples import save_lines
from batchscraper.operations.trial import try_page
from tests.support.shop import offer, write_contract
from tests.support.site import DROP, Reply, redirect


def test_the_starter_is_tried_on_a_file(batchscraper, tmp_path):
    assert batchscraper("contract", "init").returncode == 0
    (tmp_path / "page.html").write_text(offer("0.00", "[red]Kettle", css_class="price"))
    done = batchscraper("contract", "try", "page.html", "--contract", "contract.toml")
    lines = [line.split() for line in done.stdout.splitlines()]
    assert ["title", '"[red]Kettle"', "css", "h1"] in lines, done.stdout
    assert "Violation in price" in done.stdout
    assert lines[-1][:4] == ["invalid:", "rule_violation", "(quality", "queue)."]


def test_a_url_is_fetched_as_a_run_would(batchscraper, new_site, tmp_path):
    site, unlisted = new_site(), new_site()
    site.routes.update({
        "/robots.txt": Reply("User-agent: *\nDisallow: /private"),
        "/kettle": offer(12.5),
        "/away": redirect(unlisted.url("/")),
    })  # fmt: skip
    contract = write_contract(tmp_path)

    def tried(path):
        flags = ["--contract", contract, "--header", "X-Team: prices", "--json"]
        return json.loads(batchscraper("contract", "try", site.url(path), *flags).stdout)

    trial = tried("/kettle")
    assert (trial["status"], trial["data"]["cost"]) == ("success", 12.5)
    assert ".cost" in trial["sources"]["cost"]
    assert site.log[-1].headers["X-Team"] == "prices"
    assert tried("/private")["reason"] == "robots_disallowed"
    assert tried("/away")["reason"] == "private_address"
    assert (site.paths, unlisted.log) == (["/kettle", "/away"], [])
    assert [path.name for path in tmp_path.iterdir()] == ["shop.toml"]


@pytest.mark.parametrize("page", ["missing.html", "./saved/page", "saved/page"])
def test_a_missing_file_is_not_taken_for_a_host(page):
    with pytest.raises(InputError, match=r"Cannot read|neither a file nor a URL"):
        try_page(page, {}, {})


def test_saved_rows_catch_a_broken_selector(crawl, batchscraper, site, tmp_path):
    site.default = offer(5)
    site.routes.update({"/p1": Reply("Not here", 404), "/p2": DROP})
    out = crawl(site.urls(3), contract=write_contract(tmp_path), retries=0)
    for lines, message in (([1, 3], "Line 3 has no response"), ([1, 9], "no entry at line 9")):
        with pytest.raises(InputError, match=message):
            save_lines(out.path, lines)
    assert not (tmp_path / "shop.samples").exists()

    assert batchscraper("contract", "save", "out", "--line", "1", "2").returncode == 0
    site.close()
    done = batchscraper("contract", "test", "shop.toml")
    assert (done.returncode, done.stdout) == (0, "2 of 2 samples pass.\n")
    write_contract(tmp_path, ".wrong")
    done = batchscraper("contract", "test", "shop.toml")
    assert done.returncode == 1
    assert "data.cost: expected 5" in done.stdout
    assert "1 of 2 samples pass." in done.stdout
