"""The child process of the Python call. It runs one batch, and writes how it ended to a file."""

import json
import signal
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from batchscraper.child import read_request, watch_parent
from batchscraper.crawl.process import Ending, crawl_to_end
from batchscraper.model.errors import ExitCode


def main() -> None:
    request = read_request()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has it ignored
    try:
        watch_parent(lambda: signal.raise_signal(signal.SIGINT))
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


if __name__ == "__main__":
    main()
