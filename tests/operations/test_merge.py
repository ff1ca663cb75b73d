import json

import pytest

from batchscraper.crawl.opening import plan_for
from batchscraper.ledger import Ledger
from batchscraper.ledger.merging import records_of_a_batch
from batchscraper.lists.shards import Shard
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from batchscraper.operations.merge import merge
from tests.support.runs import Folder, write_list
from tests.support.shop import offer, write_contract
from tests.support.site import Reply, article, in_turn, redirect

# Entries that need no request, one for each of two shards.
NO_FETCH = "url,eligible\nnonsense,yes\n" + next(
    f"{url},no\n" for n in range(99) if Shard(2, 2).holds(url := f"https://s{n}.example/")
)


def comparable(folder):
    return [row | {"fetched_at": None} for row in folder.rows]


def test_merged_shards_equal_a_single_run(crawl, new_site, tmp_path):
    sites = [new_site({"/p1": Reply("", 404)}) for _ in range(3)]
    sites[1].routes["/p2"] = redirect(sites[0].url("/p0"))
    urls = [*(url for site in sites for url in site.urls(3)), sites[2].url("/p0"), "nonsense"]
    path = tmp_path / "list.json"
    path.write_text(json.dumps([{"url": url, f"note {n}": "007"} for n, url in enumerate(urls)]))
    options = {"formats": "markdown,links"}
    single = crawl(path, **options)
    parts = [
        crawl(path, shard=f"{n}/4", out=str(tmp_path / f"{n}"), **options) for n in range(1, 5)
    ]
    assert {part.exit_code for part in parts} == {0}
    sizes = [part.report["requested"] for part in parts]
    assert (0 in sizes, sum(map(bool, sizes)) > 1) == (True, True)

    merged = Folder(tmp_path / "merged")
    for _ in range(2):  # as after an interrupt
        assert merge(merged.path, [part.path for part in reversed(parts)]) == 0
        assert comparable(merged) == comparable(single)
    for name in ("list", "by_status", "by_host", "duplicate_rate"):
        assert merged.report[name] == single.report[name]

    def files(folder):
        heading = (folder.path / "results.csv").read_bytes().splitlines()[0]
        return heading, {page.name: page.read_bytes() for page in folder.path.glob("pages/*")}

    assert files(merged) == files(single)
    with Ledger(merged.path) as ledger:
        assert len(ledger.batches.all()) == 1
        assert ledger._db.execute("PRAGMA foreign_key_check").fetchall() == []
        in_order = ledger.rows.in_completion_order(ledger.latest_batch())
        assert [stored.seq for stored in in_order] == list(range(1, len(urls) + 1))


def test_max_change_compares_with_the_merged_folders_earlier_batch(crawl, site, tmp_path):
    site.routes |= {"/p0": in_turn(offer(100), offer(1)), "/p1": in_turn(offer(100), offer(90))}
    contract = write_contract(tmp_path, more='[rules]\ncost = { max_change = "50%" }')
    merged = Folder(tmp_path / "merged")
    for day in ("first", "second"):  # a node keeps nothing from one run to the next
        part = crawl(site.urls(2), shard="1/1", out=str(tmp_path / day), contract=contract)
        merge(merged.path, [part.path])
    assert [row["queue"] for row in merged.rows] == ["quality", None]
    assert [note["code"] for note in merged.rows[0]["errors"]] == ["max_change"]


def test_retry_reprocess_diff_and_prune_work_on_a_merged_folder(
    crawl, batchscraper, new_site, tmp_path
):
    sites = [new_site({"/p1": in_turn(Reply("", 503), Reply("", 503), article())}) for _ in "abc"]
    urls = [url for site in sites for url in site.urls(2)]
    options = {"retries": 0, "max_age": 999}
    for _ in range(2):  # the second batch takes /p0 from the first
        parts = [crawl(urls, shard=f"{n}/2", out=str(tmp_path / f"{n}"), **options) for n in (1, 2)]
        merge(tmp_path / "merged", [part.path for part in parts])
    merged = Folder(tmp_path / "merged")
    assert [row["cached"] for row in merged.rows] == [True, False] * 3

    assert batchscraper("retry", "merged").returncode == 0
    assert merged.outcomes == ["success"] * 6
    assert batchscraper("reprocess", "merged", "--contract", "article").returncode == 0
    assert [row["data"]["title"] for row in merged.rows] == ["Kettle /p0", "Enamel kettle"] * 3
    assert [len(site.paths) for site in sites] == [4] * 3
    assert sites[0].url("/p1") in batchscraper("diff", "merged").stdout

    with Ledger(merged.path) as ledger:
        ledger.pruning.drop([batch.id for batch in ledger.batches.all()], shared=False)
        assert ledger._db.execute("SELECT count(*) FROM bodies").get == 0


def test_what_any_shard_was_given_carries_over(crawl, tmp_path):
    (path := tmp_path / "list.csv").write_text(NO_FETCH)
    one = crawl(path, shard="1/2", out=str(tmp_path / "one"), timeout=7)
    more = {"header": "X-Key: k3y", "allow_private": "127.0.0.0/8"}
    two = crawl(path, shard="2/2", out=str(tmp_path / "two"), timeout=7, **more)
    merge(tmp_path / "merged", [one.path, two.path])
    with Ledger(tmp_path / "merged") as ledger:
        batch = ledger.latest_batch()
    options = Options.parse(batch.options)
    assert (options.timeout, options.allow_private, options.shard) == (7, ("127.0.0.0/8",), None)
    assert batch.withheld == ["header x-key"]


def test_parts_that_do_not_make_a_whole_are_refused(crawl, tmp_path):
    (path := tmp_path / "list.csv").write_text(NO_FETCH)

    def part(name, urls=path, **options):
        return crawl(urls, out=str(tmp_path / name), **options).path

    one, two = part("one", shard="1/2"), part("two", shard="2/2")
    paused = plan_for(Options(urls=str(path), shard="2/2", out=str(tmp_path / "paused")))
    paused.resources.close()
    for parts, cause in [
        ([third := part("third", shard="2/3")], "Missing shards: 1/3, 3/3."),
        ([one, two, two], "both hold shard 2/2"),
        ([one, third], "different numbers of shards"),
        ([one, part("list", ["other"], shard="2/2")], "different lists"),
        ([one, part("contract", shard="2/2", contract="product")], "different contracts"),
        ([one, part("whole")], "is not a shard"),
        ([one, paused.ledger.folder], "not finished"),
        ([one, tmp_path], "not an output folder"),
    ]:
        with pytest.raises(InputError, match=cause):
            merge(tmp_path / "merged", parts)
    assert not (tmp_path / "merged").exists()
    with pytest.raises(InputError, match="name a folder for the whole first"):
        merge(one, [two])


def test_shards_that_were_cut_differently_are_refused(crawl, tmp_path, monkeypatch):
    (path := tmp_path / "list.csv").write_text(NO_FETCH)
    one = crawl(path, shard="1/2", out=str(tmp_path / "one"))
    for holds in (lambda _, url: url == "nonsense", lambda _, url: False):
        monkeypatch.setattr(Shard, "holds", holds)
        two = crawl(path, shard="2/2", out=str(tmp_path / "two"))
        with pytest.raises(InputError, match="do not add up"):
            merge(tmp_path / "merged", [one.path, two.path])


def test_a_shard_never_resumes_another(tmp_path, capsys):
    path = write_list(tmp_path / "list.txt", ["nonsense"])
    for shard in ("1/2", "1/2", "2/2"):
        plan_for(Options(urls=str(path), shard=shard, out=str(tmp_path / "out"))).resources.close()
    _, again, other = capsys.readouterr().err.splitlines()
    assert ("Resuming" in again, "the shard has changed" in other) == (True, True)


def test_every_table_is_copied_or_known_to_stay(tmp_path):
    with Ledger(tmp_path, create=True) as ledger:
        query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
        tables = set(ledger._db.execute(query).get)
        left = tables - set(records_of_a_batch(ledger._db))
    assert left - {"emptying"} == {
        "batches",
        "batch_settings",
        "files",
        "dropping",
        "outbox",
        "submissions",
    }
