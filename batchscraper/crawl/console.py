"""Messages for the person who runs the crawl."""

import logging
import sys
from contextlib import suppress

logger = logging.getLogger("batchscraper")


def say(text: str) -> None:
    """To standard error, as standard output may be a feed; and to the log, if that is a file."""
    # A closed pipe or a full disk under the messages is no reason to stop the batch.
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)
    if any(isinstance(handler, logging.FileHandler) for handler in logging.root.handlers):
        logger.info("%s", text)
