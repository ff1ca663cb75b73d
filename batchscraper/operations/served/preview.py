"""What `check` finds in a list that is about to be submitted, under the service's policy."""

import io
from dataclasses import dataclass, field

from batchscraper.lists.formats import read_entries
from batchscraper.lists.layout import Layout
from batchscraper.lists.limits import ListError
from batchscraper.lists.spool import UrlList
from batchscraper.operations.check import Manifest, ManifestRow, Totals
from batchscraper.operations.served.items import MAX_ITEMS, Item
from batchscraper.operations.served.policy import Policy

_FIRST_ROWS = 8
_MAX_LISTED = 50


@dataclass
class Preview:
    """A list's layout and counts, its first entries, and the first that will not be fetched."""

    items: list[Item]
    layout: Layout
    columns: list[str]
    totals: Totals
    first: list[ManifestRow] = field(default_factory=list)
    duplicates: list[ManifestRow] = field(default_factory=list)
    refused: list[ManifestRow] = field(default_factory=list)


def preview(policy: Policy, content: bytes, name: str, url_column: str | None) -> Preview:
    """Raises ListError."""
    layout, items = Layout(), []
    for entry in read_entries(io.BytesIO(content), name, url_column, layout):
        items.append(Item(entry))
        if len(items) > MAX_ITEMS:
            raise ListError(f"it has over {MAX_ITEMS:,} entries; split it, or use batchscraper run")
    urls = UrlList((item.entry for item in items), is_local=False)
    with Manifest(urls, policy.options) as manifest:
        found = Preview(items, layout, manifest.input_columns, manifest.totals)
        for row in manifest:
            if len(found.first) < _FIRST_ROWS:
                found.first.append(row)
            listed = found.duplicates if row.duplicate_of else found.refused
            if (row.duplicate_of or row.reason) and len(listed) < _MAX_LISTED:
                listed.append(row)
        found.totals = manifest.totals
    return found
