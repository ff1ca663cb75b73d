import apsw
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batchscraper.contracts import load_contract
from batchscraper.export.folder import write_folder
from batchscraper.ledger import Ledger
from batchscraper.ledger.submissions import Submission
from batchscraper.model.batch import Batch
from batchscraper.model.entry import Entry
from batchscraper.model.errors import InputError
from tests.support.runs import Folder, read_csv

text = st.text(st.characters(codec="utf-8"), max_size=30)
urls = st.one_of(
    text,
    st.builds("http://{}".format, text),
    st.builds("https://shop.test/{}".format, text),
    st.sampled_from(["shop.test", "https://shop.test/", "HTTPS://SHOP.test:443/#top"]),
)


def new_batch():
    return Batch("list", "list", "digest", load_contract("page").stored, {})


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(st.tuples(urls, st.booleans(), text), max_size=25), st.integers(1, 30))
def test_rows_equal_entries_however_far_the_batch_came(tmp_path_factory, listed, admitted):
    folder = tmp_path_factory.mktemp("out")
    entries = [Entry(2 * n + 1, url, None, ok, {"a": a}) for n, (url, ok, a) in enumerate(listed)]
    with Ledger(folder, create=True) as ledger:
        batch = new_batch()
        ledger.batches.create(batch, entries)
        ledger.admission.admit(batch.id, admitted, held=False)
        ledger.rows.commit(batch.id, ledger.rows.ready(batch, 5))
        report = write_folder(ledger, batch)
    lines = [entry.line for entry in entries]
    assert [row["line"] for row in Folder(folder).rows] == lines
    assert [int(row["line"]) for row in read_csv(folder / "results.csv")] == lines
    assert report["requested"] == report["failed"] + report["pending"] == len(entries)


def test_a_single_scrape_does_not_hide_a_service_s_latest_batch(tmp_path):
    bulk, scrape = new_batch(), new_batch()
    scrape.urgent = True
    with Ledger(tmp_path, create=True) as ledger:
        for batch in (bulk, scrape):
            ledger.batches.create(batch, [Entry(1, "https://shop.test/")])
            ledger.submissions.add(batch.id, Submission())
        assert ledger.latest_batch().id == bulk.id


def test_a_batch_is_stored_whole_or_not_at_all(tmp_path):
    def entries():
        yield Entry(1, "https://shop.test/")
        raise KeyboardInterrupt

    with Ledger(tmp_path, create=True) as ledger:
        with pytest.raises(KeyboardInterrupt):
            ledger.batches.create(new_batch(), entries())
        assert ledger.batches.all() == []


def test_a_newer_format_is_refused(tmp_path):
    Ledger(tmp_path, create=True).close()
    database = apsw.Connection(str(tmp_path / "ledger.sqlite"))
    database.pragma("user_version", 99)
    database.close()
    with pytest.raises(InputError, match="has format 99"):
        Ledger(tmp_path)


def test_other_files_are_refused_and_left_alone(tmp_path):
    path = tmp_path / "ledger.sqlite"
    database = apsw.Connection(str(path))
    database.execute("CREATE TABLE accounts (name)")
    database.close()
    for content in (path.read_bytes(), b"not a database" * 100):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"not a (batchscraper )?ledger"):
            Ledger(tmp_path)
        assert path.read_bytes() == content


def test_a_long_transaction_s_log_reaches_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr("batchscraper.ledger.database._LOG_BLOCKS", 100)
    entries = [Entry(n, f"https://shop.test/{n:0>1000}") for n in range(1, 1001)]
    # While another connection is open, closing one leaves the log as it is.
    with Ledger(tmp_path, create=True) as other:
        with Ledger(tmp_path) as ledger, ledger.long_transaction():
            ledger.batches.create(new_batch(), entries)
        assert (tmp_path / "ledger.sqlite").stat().st_size > 10**6
        assert other.latest_batch().total == 1000
