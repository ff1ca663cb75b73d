"""CPU time of the dashboard's queries, on one batch of 100,000 generated product rows.

python -m benchmarks.dashboard [ROWS]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from batchscraper.export.report import build_rates
from batchscraper.ledger import Ledger
from batchscraper.operations.served.table import Position, RowFilter, page_of
from benchmarks.history import DAYS, build

FILTERS = {
    "no filter": RowFilter(),
    "a status that no row has": RowFilter(status="blocked"),
    "a host that no row has": RowFilter(host="other.example"),
    "a search of the whole list": RowFilter(words=("teapot",)),
    "the same, outside ASCII": RowFilter(words=("théière",)),
}


def main(folder: Path, rows: int) -> None:
    build(folder, rows * DAYS)
    with Ledger(folder) as ledger:
        batch = ledger.latest_batch()
        for name, wanted in FILTERS.items():
            started, position = time.process_time(), Position()
            while position:
                position = page_of(ledger, batch, wanted, position).rest
            print(f"{name:28} {time.process_time() - started:.3f} s", flush=True)
        started = time.process_time()
        build_rates(ledger, batch)
        print(f"{'the rates':28} {time.process_time() - started:.3f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary, "out"), int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
