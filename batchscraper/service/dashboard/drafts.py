"""Lists that were pasted or uploaded, kept while the user checks them."""

import secrets
from typing import NamedTuple

from batchscraper.operations.served.errors import NotFoundError

_MAX_DRAFTS = 100
_MAX_BYTES = 100_000_000


class Draft(NamedTuple):
    """A list as it was given."""

    content: bytes
    file_name: str  # empty for a pasted list


class Drafts:
    """The newest drafts, in memory."""

    def __init__(self) -> None:
        self._drafts: dict[str, Draft] = {}

    def add(self, draft: Draft) -> str:
        drafts = self._drafts
        drafts[name := secrets.token_hex(8)] = draft
        while (
            len(drafts) > _MAX_DRAFTS or sum(len(d.content) for d in drafts.values()) > _MAX_BYTES
        ):
            del drafts[next(iter(drafts))]
        return name

    def get(self, name: str) -> Draft:
        if draft := self._drafts.get(name):
            return draft
        raise NotFoundError("list_not_found", "This list is no longer kept. Please add it again.")
