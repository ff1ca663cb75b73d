"""Time and peak memory of `history` and `diff`, on ledgers of 100,000 and 1,000,000 rows.

    python -m benchmarks.history [FOLDER]

Each ledger has two batches of `product` rows, made with SQL. FOLDER keeps them for the next run.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from batchscraper.contracts import load_contract
from batchscraper.ledger import LEDGER_NAME, Ledger
from batchscraper.ledger.values import compress
from batchscraper.model.batch import Batch
from batchscraper.model.entry import Entry
from batchscraper.operations.history import History, HistoryFilter

SIZES = (100_000, 1_000_000)
DAYS = 2
COMMANDS = (
    ["history"],
    ["history", "--json", "--changes-only"],
    ["history", "--format", "parquet"],
    ["history", "--url", "https://shop7.example/p/7"],
    ["diff", "--json"],
    ["diff", "--csv"],
)
# One page in 100 fails, and one in 10 changes its price every day.
_FILL = """
INSERT INTO attempts (id, page, url, fetched_at, lane, final_url, http_status, content_type, body)
SELECT id, id, url, unixepoch(), 'http', url, iif(first_line % 100 = 1, 503, 200), 'text/html', 1
FROM pages WHERE batch = :batch;
UPDATE pages SET state = 'settled', attempt = id, attempts = 1, outcome = iif(first_line % 100 = 1,
    json_array('failed', 'http_error', 'HTTP 503.', 'delivery'), '["success",null,null,null]')
WHERE batch = :batch;
INSERT INTO field_sets (id, data) SELECT id, json_object('source_url', url, 'title',
    'Kettle ' || first_line, 'price', 10.5 + first_line % 90 + (first_line % 10 = 7) * :batch,
    'currency', 'EUR', 'availability', 'in_stock', 'observed_at', NULL)
FROM pages WHERE batch = :batch AND first_line % 100 != 1;
INSERT INTO page_readings (page, raw_sha256, markdown_sha256, title, observed_at, text, fields)
SELECT id, lower(hex(hash)), lower(hex(hash)), 'Kettle ' || first_line,
    strftime('%Y-%m-%dT%H:%M:%fZ'), 1, id FROM pages WHERE batch = :batch AND first_line % 100 != 1;
UPDATE lines SET seq = line, (status, reason, detail, queue) = (
    SELECT outcome ->> 0, outcome ->> 1, outcome ->> 2, outcome ->> 3 FROM pages WHERE id = page)
WHERE batch = :batch;
UPDATE batches SET last_seq = total WHERE id = :batch;
"""


def build(folder: Path, rows: int) -> None:
    folder.mkdir(parents=True)
    with Ledger(folder, create=True) as ledger:
        database, text = ledger._db, compress("# Kettle\n\nIt holds almost two litres.")
        database.execute("INSERT INTO texts (id, markdown) VALUES (1, ?)", (text,))
        database.execute("INSERT INTO bodies VALUES (1, 200, 'zstd', ?)", (text,))
        for _ in range(DAYS):
            batch = Batch("prices", "prices.csv", "", load_contract("product").stored, {})
            entries = (
                Entry(n, f"https://shop{n % 50}.example/p/{n}", None, True, {"sku": f"{n:07}"})
                for n in range(1, rows // DAYS + 1)
            )
            ledger.batches.create(batch, entries)
            ledger.admission.admit_all(batch.id, held=False)
            with ledger.transaction():
                database.execute(_FILL, {"batch": batch.id})
                ledger.batches.finish(batch)


def measure(*arguments: str) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of one command."""
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    command = [sys.executable, "-m", *arguments]
    pid = os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main(home: Path) -> None:
    for rows in SIZES:
        folder = home / str(rows)
        if not (folder / LEDGER_NAME).exists():
            # In a process of its own, as a child's peak memory starts at its parent's.
            measure("benchmarks.history", str(folder), str(rows))
        for name, *flags in COMMANDS:
            seconds, megabytes = measure("batchscraper", name, str(folder), *flags)
            shown = " ".join([name, *flags])
            print(f"{rows:>9,} rows  {shown:42} {seconds:5.1f} s {megabytes:4.0f} MB", flush=True)
        with Ledger(folder) as ledger:
            started = time.process_time()
            lines = list(History(ledger, HistoryFilter(COMMANDS[3][2:])).lines())
            spent = (time.process_time() - started) * 1000
        print(f"{rows:>9,} rows  one page's {len(lines)} lines, without start-up: {spent:.1f} ms")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        build(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        with TemporaryDirectory() as temporary:
            main(Path(sys.argv[1] if len(sys.argv) > 1 else temporary))
