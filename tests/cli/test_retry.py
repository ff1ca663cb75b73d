import re
import shlex
import signal

from batchscraper.operations.folders import export_folder, status
from tests.support.runs import BATCHSCRAPER, finish, start, wait_for
from tests.support.shop import offer, write_contract
from tests.support.site import HANG, Reply, article, in_turn, redirect


def once(status):
    return in_turn(Reply("", status), article(f"Back after {status}"))


def test_rows_are_chosen_by_queue_reason_and_host(crawl, batchscraper, new_site):
    one, two = (new_site({f"/{code}": once(code) for code in (500, 403, 404)}) for _ in range(2))
    urls = [site.url(path) for site in (one, two) for path in ("/ok", "/500", "/403", "/404")]
    out = crawl([*urls, one.url("/500#again"), "nonsense"], retries=0)

    def retry(*flags):
        one.log.clear()
        two.log.clear()
        done = batchscraper("retry", "out", *flags)
        assert done.returncode == 0, done.stdout
        return sorted(one.paths), sorted(two.paths), re.search(r"recovered: (\d+)", done.stdout)[1]

    # One request fixes a row and its duplicate; blocked and deleted pages are held.
    assert retry("--host", one.origin) == (["/500"], [], "2")
    assert (out.rows[8]["duplicate_of"], out.rows[8]["attempts"]) == (2, 2)
    assert out.report["recovery_rate"] == 2 / 8
    assert retry("--reason", "access_denied") == (["/403"], ["/403"], "2")
    assert retry("--queue", "collection,delivery") == (["/404"], ["/404", "/500"], "3")
    assert out.outcomes == ["success"] * 9 + ["invalid_url"]
    assert out.report["recovery_rate"] == 7 / 8
    assert list((out.path / "evidence").iterdir()) == []
    assert len(list((out.path / "pages").iterdir())) == 8


def test_a_wrong_choice_or_a_missing_secret_changes_nothing(crawl, batchscraper, site):
    site.routes["/p0"] = once(500)
    out = crawl(
        site.urls(1), retries=0, header="Authorization: Bearer hunter2\nAccept-Language: de"
    )
    report = out.report
    for flags, message in (
        ([], "Give them again: header authorization"),
        (["--header", "Authorization: x", "--reason", "timeot"], "Unknown reason timeot"),
    ):
        done = batchscraper("retry", "out", *flags)
        assert (done.returncode, message in done.stdout) == (2, True), done.stdout
    export_folder(out.path)
    assert (out.report, site.paths) == (report, ["/p0"])

    assert batchscraper("retry", "out", "--header", "Authorization: Bearer hunter3").returncode == 0
    sent = site.log[-1].headers
    assert (sent["Authorization"], sent["Accept-Language"]) == ("Bearer hunter3", "de")
    assert (out.outcomes, out.contains("hunter")) == (["success"], [])


def test_the_summarys_command_allows_a_private_address(crawl, batchscraper, new_site, capsys):
    listed, intranet = new_site(), new_site()
    listed.routes["/p0"] = redirect(intranet.url("/p0"))
    out = crawl(listed.urls(1))
    assert (out.outcomes, intranet.log) == (["private_address"], [])
    (command,) = re.findall("batchscraper (retry .*)", capsys.readouterr().err)
    assert batchscraper(*shlex.split(command)).returncode == 0
    assert out.outcomes == ["success"]


def test_each_retry_has_the_budget_anew_and_takes_untried_pages_first(crawl, batchscraper, site):
    site.routes["/p0"] = Reply("", 500)
    out = crawl(site.urls(6), max_pages=2, retries=0)
    batchscraper("retry", "out", "--max-pages", "1", "--header", "Cookie: a=b")
    assert out.outcomes == ["http_error"] + ["success"] * 2 + ["pages"] * 3
    # What was given for that retry is not the batch's own.
    batchscraper("retry", "out")
    assert out.outcomes == ["http_error"] + ["success"] * 4 + ["pages"]
    assert sorted(site.paths) == [f"/p{n}" for n in range(5)]


def test_the_gate_still_holds_after_a_retry_of_other_rows(crawl, batchscraper, site, tmp_path):
    site.default = offer(5)
    out = crawl(site.urls(12), ramp="2", contract=write_contract(tmp_path, ".wrong"))
    write_contract(tmp_path, ".cost")
    assert "shop.toml has changed" in batchscraper("retry", "out", "--queue", "parsing").stdout
    assert batchscraper("retry", "out").returncode == 3
    assert out.report["by_reason"] == {"gate": 8, "schema_violation": 4}


def test_an_interrupted_retry_is_carried_on(crawl, batchscraper, site, tmp_path):
    site.routes.update({"/p0": once(404), "/p1": in_turn(Reply("", 404), HANG, article())})
    out = crawl(site.urls(3))
    process = start([*BATCHSCRAPER, "retry", "out", "--reason", "http_error"], tmp_path)
    wait_for(lambda: len(site.hits("/p1")) == 2 and successes(out) == 2)
    process.send_signal(signal.SIGINT)
    assert finish(process).returncode == 130
    assert out.outcomes == ["success", "pending", "success"]

    done = batchscraper("retry", "out", "--reason", "http_error")
    assert (done.returncode, "Rows recovered: 2." in done.stdout) == (0, True), done.stdout
    assert out.outcomes == ["success"] * 3
    assert [len(site.hits(f"/p{n}")) for n in range(3)] == [2, 3, 1]


def successes(out):
    return status(out.path).counts["succeeded"]
