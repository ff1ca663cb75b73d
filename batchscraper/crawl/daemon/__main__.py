"""The crawler's process. It reads its orders from standard input, and ends when that closes."""

import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

from batchscraper.crawl.console import say
from batchscraper.crawl.process import crawl
from batchscraper.crawl.run import Run, as_command_error
from batchscraper.ledger import Ledger
from batchscraper.ledger.lock import lock_folder
from batchscraper.model.errors import ExitCode
from batchscraper.model.options import Options

_SECONDS_TO_CLOSE = 2.0
_SETTINGS = {
    "EXTENSIONS": {"batchscraper.crawl.daemon.intake.Intake": 0},
    # Nobody is there to start it again, so it waits for a lost network as long as it takes.
    "BATCHSCRAPER_NETWORK_PATIENCE": 10**8,
}


def main() -> ExitCode:
    if not (line := sys.stdin.readline()):
        return ExitCode.INTERRUPTED
    orders = json.loads(line)
    threading.Thread(target=_end_with_keeper, daemon=True).start()
    folder = Path(orders["folder"])
    try:
        with lock_folder(folder), Ledger(folder) as ledger:
            run = Run(ledger, Options.parse(orders["options"]))
            run.stays_open = True
            return crawl({"run": run}, orders["settings"] | _SETTINGS)
    except Exception as error:
        refusal = as_command_error(error)
        say(f"Error: {refusal}")
        return refusal.exit_code


def _end_with_keeper() -> None:
    """The pipe closes however the keeper ends. Any moment is a safe one to stop at."""
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGTERM)
    time.sleep(_SECONDS_TO_CLOSE)
    os._exit(ExitCode.INTERRUPTED)


if __name__ == "__main__":
    sys.exit(main())
