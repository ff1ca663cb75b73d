"""Catch-alls: the page that a site sends, as a success, for any path that it does not know."""

import time
from itertools import islice

from batchscraper.crawl.active import ActiveBatch
from batchscraper.ledger import Ledger
from batchscraper.model.identity import Likeness
from batchscraper.model.outcomes import Outcome, failed

# Two paths with one text are often a page and its alias.
_PATHS = 3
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
        self, batch: ActiveBatch, page_id: int, outcome: Outcome, likeness: Likeness
    ) -> None:
        """Have the page wait, or fail it with all like it. The caller holds a transaction."""
        needed = _PATHS - likeness.claims_home  # the home page is then one of them
        paths = self._lookalikes.paths(batch.id, likeness.text_key, needed)
        self._lookalikes.note(page_id, likeness)
        if likeness.path_key:
            self._lookalikes.wait(page_id, outcome)
        else:
            self._ledger.pages.settle(page_id, outcome)
        if len(paths) == needed:
            refused = [page_id] if likeness.path_key else []
        elif len({*paths, likeness.path_key}) == needed:
            refused = self._lookalikes.with_text(batch.id, likeness.text_key)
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
