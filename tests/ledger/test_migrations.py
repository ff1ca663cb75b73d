from importlib.resources import files

import apsw

from batchscraper.ledger import LEDGER_NAME, Ledger
from batchscraper.ledger.database import APPLICATION_ID, FORMAT_VERSION

FORMAT_1_BATCH = """
INSERT INTO batches (uid, name, source, list_digest, total, urgent, force, created_at, active_at)
VALUES ('batch_1', 'list', 'list.txt', 'digest', 1, 0, 0, 1, 2);
INSERT INTO batch_settings VALUES (1, '{"delay": 3}', '[]', '["sku"]', '{}', '{}', 'page', '[]');
"""


def test_a_ledger_of_format_1_opens_and_takes_what_format_2_adds(tmp_path):
    old = apsw.Connection(str(tmp_path / LEDGER_NAME))
    old.execute((files("batchscraper.ledger") / "schema-1.sql").read_text("utf-8") + FORMAT_1_BATCH)
    old.pragma("user_version", 1)
    old.pragma("application_id", APPLICATION_ID)
    old.close()

    with Ledger(tmp_path) as ledger:
        batch = ledger.latest_batch()
        assert (batch.uid, batch.options, batch.columns) == ("batch_1", {"delay": 3}, ["sku"])
        assert batch.spider is None
        batch.spider = "shop"
        ledger.batches.save_settings(batch)
    with Ledger(tmp_path) as ledger:
        assert ledger.latest_batch() == batch
        assert ledger._db.pragma("user_version") == FORMAT_VERSION
