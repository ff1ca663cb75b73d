"""The crawler's process. The service's supervisor starts it, and it ends with the service."""

import os
import signal
import sys
import time
from pathlib import Path

from batchscraper.child import read_request, watch_parent
from batchscraper.crawl.console import say
from batchscraper.crawl.plan import Plan
from batchscraper.crawl.process import crawl_plan
from batchscraper.crawl.run import as_command_error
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
    request = read_request()
    watch_parent(_stop)
    folder = Path(request["folder"])
    try:
        with lock_folder(folder), Ledger(folder) as ledger:
            plan = Plan(ledger, Options.parse(request["options"]), batch=None)
            return crawl_plan(plan, request["settings"] | _SETTINGS)
    except Exception as error:
        refusal = as_command_error(error)
        say(f"Error: {refusal}")
        return refusal.exit_code


def _stop() -> None:
    """Any moment is a safe one to stop at."""
    signal.raise_signal(signal.SIGTERM)
    time.sleep(_SECONDS_TO_CLOSE)
    os._exit(ExitCode.INTERRUPTED)


if __name__ == "__main__":
    sys.exit(main())
