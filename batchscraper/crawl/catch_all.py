"""Catch-alls: the page that a site sends, as a success, for any path that it does not know."""

import re
import time
from itertools import islice

from batchscraper.crawl.active import ActiveBatch
from batchscraper.ledger import Ledger
from batchscraper.model.identity import Fingerprint
from batchscraper.model.outcomes import Outcome, failed

_ENOUGH_PATHS = 3
_HOME = ""
_SPECIFIC = re.compile(r"\d|[^\W_]{3}[\W_].*[^\W_]{3}")  # a number, or several words
_OUTCOME = failed(
    "catch_all",
    "The site sent the same page for several unrelated paths, and nothing in it fits this one; "
    "correct the URL or take it off the list.",
)
# Few of each at a time, as nothing else happens meanwhile.
_PAGES_PER_SLICE = 500
_HOSTS_PER_LOOK = 500
_LOOK_SECONDS = 0.25


class CatchAlls:
    """Compares doubtful pages, for the lifecycle. What it knows of them is in the ledger."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lookalikes = ledger.lookalikes

    def compare(
        self, batch: ActiveBatch, page_id: int, outcome: Outcome, fingerprint: Fingerprint
    ) -> None:
        """Have the page wait, or fail it with all like it. The caller holds a transaction."""
        text_key, path_key, claims_home = fingerprint
        paths = {*self._lookalikes.paths(batch.id, text_key, _ENOUGH_PATHS)}
        self._lookalikes.note(page_id, fingerprint)
        if path_key:
            self._lookalikes.wait(page_id, outcome)
        else:
            self._ledger.pages.settle(page_id, outcome)
        if _is_catch_all(paths, claims_home):
            refused = [page_id] if path_key else []
        elif _is_catch_all({*paths, path_key}, claims_home):
            refused = self._lookalikes.with_text(batch.id, text_key)
        else:
            return
        batch.counts.subtract(self._lookalikes.refuse(refused, _OUTCOME))

    def release_any(self, batch: ActiveBatch) -> bool:
        """Let a slice of the waiting pages pass. Returns whether there were any."""
        return self._release(self._lookalikes.waiting(batch.id, _PAGES_PER_SLICE))

    def release_finished(self, batch: ActiveBatch) -> bool:
        """The same for hosts with nothing under way. Each look goes on where the last one ended."""
        if time.monotonic() < batch.next_comparison:
            return False
        after, batch.compared_host = batch.compared_host, ""
        pages: list[int] = []
        looked_at = islice(self._lookalikes.hosts(batch.id, after), _HOSTS_PER_LOOK)
        for number, (host, is_finished) in enumerate(looked_at, start=1):
            if is_finished:
                pages += self._lookalikes.waiting(batch.id, _PAGES_PER_SLICE - len(pages), host)
            if len(pages) == _PAGES_PER_SLICE:
                batch.compared_host = after
                return self._release(pages)
            after = host
            if number == _HOSTS_PER_LOOK:
                batch.compared_host = host
        batch.next_comparison = time.monotonic() + _LOOK_SECONDS
        return self._release(pages)

    def _release(self, page_ids: list[int]) -> bool:
        if page_ids:
            with self._ledger.transaction():
                for page_id in page_ids:
                    self._ledger.pages.settle(page_id, None)
        return bool(page_ids)


def _is_catch_all(paths: set[str], claims_home: bool) -> bool:
    """Whether these paths, which gave one text, cannot be a page and its alias.

    /about and /company can. The home page, whose key is empty, counts as a third if it is claimed.
    """
    if len({*paths, _HOME} if claims_home else paths) >= _ENOUGH_PATHS:
        return True
    return len(paths) > 1 and all(map(_SPECIFIC.search, paths - {_HOME}))
