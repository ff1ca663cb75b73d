from tests.support.site import HANG, Reply


def test_max_pages_takes_the_first_pages_and_their_duplicates(crawl, site):
    urls = site.urls(6)
    out = crawl(["nonsense", *urls, urls[0], urls[5]], max_pages=2)
    assert out.outcomes == ["invalid_url"] + ["success"] * 2 + ["pages"] * 4 + ["success", "pages"]
    assert sorted(site.paths) == ["/p0", "/p1"]
    assert (out.exit_code, out.report["pending"]) == (0, 0)


def test_a_resumed_batch_keeps_to_a_smaller_page_budget(crawl, site):
    pause_after_one = {"CLOSESPIDER_ITEMCOUNT": 1, "ROBOTSTXT_OBEY": False}
    crawl(site.urls(9), pause_after_one, max_pages=8, delay=60)
    out = crawl(site.urls(9), max_pages=3, per_host=1)
    assert out.outcomes == ["success"] * 3 + ["pages"] * 6
    assert site.paths == ["/p0", "/p1", "/p2"]


def test_max_time_drops_what_is_in_flight(crawl, new_site):
    quick, stuck = new_site(), new_site()
    stuck.default = HANG
    out = crawl(quick.urls(2) + stuck.urls(5), max_time=3, timeout=170)
    assert out.outcomes == ["success"] * 2 + ["time"] * 5
    assert (out.exit_code, out.report["stopped_by"]) == (0, "time")


def test_a_stage_is_spread_over_hosts_and_a_bad_one_stops_the_batch(crawl, new_site, capsys):
    sites = [new_site() for _ in range(3)]
    for site in sites:
        site.routes.update({f"/p{n}": Reply("", 404) for n in (1, 2)})
    out = crawl([url for site in sites for url in site.urls(5)], ramp="3,6")
    assert out.outcomes == ["success", "http_error", "http_error", "gate", "gate"] * 3
    assert out.exit_code == 3
    said = capsys.readouterr().err
    assert "Stage 1: 3 of 3 rows valid (100%)." in said
    assert "Stage 2: 0 of 6 rows valid (0%), 100% http_error." in said


def test_good_stages_let_the_rest_go(crawl, site):
    out = crawl(site.urls(9), ramp="2,3")
    assert (out.exit_code, out.outcomes) == (0, ["success"] * 9)
    assert [stage["rows"] for stage in out.report["stages"]] == [2, 3]


def test_the_runs_rate_sets_duplicates_and_ineligible_rows_aside(crawl, site, tmp_path):
    site.routes["/gone"] = Reply("", 404)
    entries = [("/a", "yes"), ("/gone", "yes"), ("/gone", "yes"), ("/b", "no")]
    listing = tmp_path / "list.csv"
    listing.write_text("url,eligible\n" + "".join(f"{site.url(p)},{e}\n" for p, e in entries))
    assert crawl(listing, min_valid_rate=0.5).exit_code == 0
    assert crawl(listing, min_valid_rate=0.51).exit_code == 3
    assert site.hits("/b") == []
