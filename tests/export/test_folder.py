import hashlib

from batchscraper.lists.source import open_list
from batchscraper.model.options import Options
from batchscraper.operations.folders import export_folder
from tests.support.runs import read_csv, read_jsonl
from tests.support.site import Reply, article, in_turn, redirect


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_folder(crawl, site, tmp_path):
    site.routes.update({
        "/a": article("=HYPERLINK(1)", "<table><tr><th>a<th>b<tr><td>1<td>2</table>"),
        "/to-a": redirect("/a"),
        "/gone": Reply("<h1>Gone for good</h1>", 404),
        "/down": Reply("", 500),
    })  # fmt: skip
    paths = ["/to-a", "/a", "/a#top", "/gone", "/down", "/skip"]
    listing = tmp_path / "list.csv"
    lines = [f"{site.url(path)};00{n};{path != '/skip'}" for n, path in enumerate(paths)]
    listing.write_text("\ufeffurl;sku;eligible\r\n" + "\r\n".join(lines) + "\r\n;;\r\n")
    out = crawl(listing, formats="markdown,text,tables")
    rows = out.rows

    assert [row["duplicate_of"] for row in rows] == [3, None, 3, None, None, None]
    assert read_jsonl(out.path / "valid.jsonl") == rows[1:2]
    stem = f"000003-127-0-0-1-{site.port}-a"
    assert names(out.path / "pages") == [f"{stem}.md", f"{stem}.table-1.csv", f"{stem}.txt"]
    for row in rows[:3]:
        text = (out.path / row["markdown_file"]).read_bytes()
        assert text.decode() == row["markdown"]
        assert hashlib.sha256(text).hexdigest() == row["markdown_sha256"]
    assert rows[0]["url_hash"] == hashlib.sha256(rows[0]["normalized_url"].encode()).hexdigest()
    assert rows[3]["markdown"] is None
    assert "Gone for good" in (out.path / rows[3]["markdown_file"]).read_text()
    assert rows[3]["markdown_file"].startswith("evidence/")

    table = read_csv(out.path / "results.csv")
    assert list(table[0])[:3] == ["url", "status", "reason"]
    assert "markdown" not in table[0]
    assert (table[0]["title"], table[1]["input.sku"]) == ("'=HYPERLINK(1)", "001")

    with open_list(Options(urls=str(out.path / "queues/collection.csv"))) as queue:
        entries = [(entry.url, entry.eligible, entry.input) for entry in queue]
    assert entries == [
        (site.url("/gone"), True, {"sku": "003"}),
        (site.url("/skip"), False, {"sku": "005"}),
    ]

    report = out.report
    assert [report[key] for key in ("requested", "succeeded", "failed", "pending")] == [6, 3, 3, 0]
    assert report["by_queue"] == {"collection": 2, "delivery": 1}
    assert report["by_host"] == {"127.0.0.1": {"failed": 2, "rejected": 1, "success": 3}}
    assert (report["valid_row_rate"], report["duplicate_rate"]) == (0.5, 2 / 6)
    assert (report["required_field_completion"], report["recovery_rate"]) == (1, 0)


def test_our_stale_files_go_and_the_users_stay(crawl, site):
    site.routes["/p0"] = in_turn(article(), Reply("", 404))
    out = crawl(site.urls(2))
    (out.path / "pages/notes.md").write_text("mine")
    crawl(site.urls(2))
    assert names(out.path / "pages") == [f"000002-127-0-0-1-{site.port}-p1.md", "notes.md"]


def test_all_of_it_can_be_written_again_from_the_ledger(crawl, site):
    out = crawl([*site.urls(2), "nonsense"])
    files = [path for path in out.path.rglob("*.*") if "ledger" not in path.name]
    before = {path: path.read_bytes() for path in files}
    for path in files:
        path.unlink()
    export_folder(out.path)
    assert {path: path.read_bytes() for path in files} == before
