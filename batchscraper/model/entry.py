"""One entry of a list."""

from functools import partial
from typing import NamedTuple

# In `input`: why the sitemap at this URL could not be read. No list's column can have this name.
SITEMAP_ERROR = "batchscraper.sitemap_error"


class Entry(NamedTuple):
    """A URL as written in a list, with its line and its other columns."""

    line: int  # 1-based, and rising through the list
    url: str  # as written, usable or not
    custom_id: str | None = None
    eligible: bool = True
    input: dict[str, str] | None = None  # the other columns, as text


# `Entry._make` without its Python call, which counts in a list of millions.
make_entry = partial(tuple.__new__, Entry)
