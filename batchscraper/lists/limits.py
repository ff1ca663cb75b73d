"""The size limits of a list, and the error for one that cannot be read."""

from batchscraper.model.limits import MAX_ENTRIES

MAX_LIST_BYTES = 4_000_000_000  # a file, standard input, or the entries read from them
MAX_UNPACKED_BYTES = 1_000_000_000  # out of gzip or XLSX
MAX_RECORD_CHARACTERS = 16_000_000  # one line, row or element
MAX_DOCUMENT_CHARACTERS = 100_000_000  # what has to be held in memory whole

MAX_DOWNLOAD_BYTES = 100_000_000
MAX_SITEMAPS = 2000
MAX_SITEMAP_DEPTH = 3
MAX_REMOTE_SECONDS = 1800


class ListError(Exception):
    """Why a list cannot be read, worded to follow `Cannot read NAME: `."""


def too_many_entries() -> ListError:
    return ListError(f"it has more than {MAX_ENTRIES:,} entries; split it into several lists")


def too_large(what: str, limit: int) -> ListError:
    return ListError(f"{what} is over {limit // 10**6:,} MB, more than a list may take")
