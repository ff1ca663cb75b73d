import gzip
import json
import sys
from dataclasses import replace
from datetime import date, datetime
from hashlib import sha256

import pyarrow as pa
import pytest
from pyarrow import parquet
from warcio.archiveiterator import ArchiveIterator

from batchscraper.ledger import Ledger
from batchscraper.ledger.submissions import Submission
from batchscraper.model.errors import CommandError, InputError
from batchscraper.operations.folders import export_file, export_folder, prune
from tests.support.shop import offer, write_contract
from tests.support.site import DROP, Reply, article, redirect

FIELDS = """
sold = { css = "time", type = "date" }
tags = { css = "li", type = "list" }
reviews = { css = ".review", fields = { stars = { css = "i", type = "integer" } } }
"""


def test_warcio_reads_every_response_and_every_row(crawl, batchscraper, site):
    page = article("Çaydanlık").encode()
    headers = {"Content-Encoding": "gzip", "Set-Cookie": "session=hunter2", "ETag": '"1"'}
    site.routes.update({
        "/p0": redirect("/new home"),
        "/new%20home": Reply(gzip.compress(page), headers=headers),
        "/p1": Reply("Not here", 404),
        "/p2": DROP,
    })  # fmt: skip
    out = crawl([*site.urls(3), site.url("/p0#again"), "nonsense"], retries=0)
    assert batchscraper("export", "out", "--format", "warc").returncode == 0

    records = {"warcinfo": [], "response": [], "metadata": []}
    with (out.path / "results.warc.gz").open("rb") as file:
        for record in ArchiveIterator(file, check_digests="raise"):
            records[record.rec_type].append((record, record.content_stream().read()))
            assert record.digest_checker.passed
    (moved, _), (found, body), (missing, _) = records["response"]
    assert moved.rec_headers["WARC-Target-URI"] == site.url("/p0")
    assert moved.http_headers.get_statuscode() == "302"
    assert moved.http_headers["Location"] == site.url("/new%20home")
    # Replay tools look a page up by this header, whatever the record's type.
    assert all(row.rec_headers["WARC-Target-URI"][:4] == "urn:" for row, _ in records["metadata"])
    assert (body, sha256(body).hexdigest()) == (page, out.rows[0]["raw_sha256"])
    assert found.rec_headers["WARC-Target-URI"] == site.url("/new%20home")
    assert (found.http_headers["ETag"], found.http_headers["Set-Cookie"]) == ('"1"', None)
    assert missing.http_headers.get_statuscode() == "404"
    assert [json.loads(row)["line"] for _, row in records["metadata"]] == [1, 2, 3, 4, 5]
    first, second = (record.rec_headers["WARC-Record-ID"] for record in (found, missing))
    referred = [record.rec_headers["WARC-Refers-To"] for record, _ in records["metadata"]]
    assert referred == [first, second, None, first, None]


def test_parquet_has_the_rows_with_typed_data(crawl, site, tmp_path, monkeypatch):
    monkeypatch.setattr("batchscraper.export.parquet._ROWS_PER_GROUP", 2)
    extra = '<time>2024-05-17</time><ul><li>red<li>tin</ul><p class="review"><i>4</i></p>'
    site.routes["/p0"] = offer(12.5, extra=extra)
    out = crawl([*site.urls(2), "nonsense"], contract=write_contract(tmp_path, more=FIELDS))
    path = export_file(out.path, "parquet").path
    export_folder(out.path)

    table = parquet.read_table(path)
    assert parquet.read_metadata(path).num_row_groups == 2
    assert table.schema.field("data").type.field("cost").type == pa.float64()
    rows = table.to_pylist()
    assert rows[0]["data"] == {
        "title": "Enamel kettle",
        "cost": 12.5,
        "sold": date(2024, 5, 17),
        "tags": ["red", "tin"],
        "reviews": [{"stars": 4}],
    }
    assert rows[0]["fetched_at"] == datetime.fromisoformat(out.rows[0]["fetched_at"])
    for key in ("url", "status", "markdown", "errors", "http_status"):
        assert [row[key] for row in rows] == [row[key] for row in out.rows]


def test_parquet_follows_a_users_schema_and_loses_no_value(crawl, site, tmp_path):
    schema = {
        "type": "object",
        "properties": {
            "count": {"anyOf": [{"$ref": "#/$defs/whole"}, {"type": "null"}]},
            "size": {"type": "integer"},
            "either": {"type": ["string", "number"]},
        },
        "$defs": {"whole": {"type": "integer"}},
    }
    (tmp_path / "schema.json").write_text(json.dumps(schema))
    body = json.dumps({"count": 3, "size": 2**63, "either": "large"})
    site.default = Reply(body, headers={"Content-Type": "application/json"})
    out = crawl(site.urls(1), contract=str(tmp_path / "schema.json"))
    (row,) = parquet.read_table(export_file(out.path, "parquet")[0]).to_pylist()
    assert row["data"] == {"count": 3, "size": None, "either": '"large"'}
    assert json.loads(row["data_rest"]) == {"size": out.row["data"]["size"]}


def test_parquet_without_the_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"pip install .*\[parquet\]"):
        export_file(tmp_path, "parquet")


def test_a_users_file_is_never_written_over(crawl, site, tmp_path):
    out = crawl(site.urls(1))
    mine = out.path / "results.warc.gz"
    mine.write_text("mine")
    for to in (None, mine):
        with pytest.raises(CommandError, match=r"results\.warc\.gz"):
            export_file(out.path, "warc", to)

    notes = (out.path / out.row["markdown_file"]).with_suffix(".txt")
    notes.write_text("mine")
    assert crawl(site.urls(1), formats="text").exit_code == 1
    assert (mine.read_text(), notes.read_text()) == ("mine", "mine")
    notes.rename(tmp_path / "notes.txt")
    assert crawl(site.urls(1), formats="text").exit_code == 0
    assert len(site.paths) == 2


def test_prune_keeps_the_newest_batches(crawl, batchscraper, site):
    for _ in range(3):
        out = crawl(site.urls(1))
    rows = out.rows
    with pytest.raises(InputError, match="at least 1"):
        prune(out.path, 0)
    assert prune(out.path, 1, older_than_days=1).dropped == []
    assert [batch.id for batch in prune(out.path, 1, dry_run=True).dropped] == [1, 2]
    assert "Dropped 1 of 3 batches." in batchscraper("prune", "out").stdout
    with Ledger(out.path) as ledger:
        for _ in range(2):
            unfinished = replace(ledger.latest_batch(), total=0)
            ledger.batches.create(unfinished, [])
            ledger.submissions.add(unfinished.id, Submission())
    assert [batch.id for batch in prune(out.path, 1).dropped] == [2]
    export_folder(out.path)
    assert out.rows == rows
