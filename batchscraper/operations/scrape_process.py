"""The process behind the Python call: one request on standard input, one ending in a file."""

import json
import os
import signal
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from batchscraper.crawl.process import Ending, crawl_to_end
from batchscraper.model.errors import ExitCode


def main() -> None:
    request = json.loads(sys.stdin.readline())
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has it ignored
    try:
        threading.Thread(target=_pause_with_caller, daemon=True).start()
        code, error, folder = _crawl(request)
    except KeyboardInterrupt:
        code, error, folder = Ending(ExitCode.INTERRUPTED)
    ending = [code, error and str(error), folder and str(folder.absolute())]
    Path(request["ending"]).write_text(json.dumps(ending), "utf-8")


def _crawl(request: dict[str, Any]) -> Ending:
    arguments = request["options"]
    with ExitStack() as stack:
        if request["items"]:
            arguments["_items"] = stack.enter_context(Path(request["items"]).open("rb"))
        return crawl_to_end(arguments, request["settings"])


def _pause_with_caller() -> None:
    """Standard input closes when the caller is interrupted, or ends in any way."""
    os.read(0, 1)
    signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
