"""A batch that the crawler is working on."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from batchscraper.contracts import restore_contract
from batchscraper.crawl.browser.escalation import RenderHistory
from batchscraper.model.actions import ACTIONS, Action, with_values
from batchscraper.model.batch import Batch
from batchscraper.model.options import Options
from batchscraper.model.reading import ReadSpec


class ActiveBatch:
    """The in-memory state of a running batch. Its `options` say how its pages are read."""

    def __init__(self, stored: Batch, read_only: bool = False) -> None:
        self.stored = stored
        self.id = stored.id
        self.options = options = Options.parse(stored.options)
        self.contract = restore_contract(stored.contract)
        # The stored ones lack their filled values, which whoever has them puts in.
        self.actions = options.actions
        self.take_values({})
        self.read_spec = ReadSpec(stored.contract, options.reading)
        self.read_only = read_only  # it is being reprocessed, so nothing is fetched
        self.wants_files = False  # a command began it, and the service is to write its folder
        self.started = self.noted_at = time.monotonic()
        self.started_at = time.time()
        self.attempts: set[asyncio.Task[Any]] = set()  # the downloads under way
        self.counts: Counter[str] = Counter()  # committed rows by status
        self.admitted = False  # until every entry has its page
        self.has_room = True  # False while reading lags too far behind fetching
        # Where pages were queued since the fetch stage last looked.
        self.new_hosts: set[str] = set()
        self.has_unlisted_hosts = False
        self.render_history = RenderHistory()
        # When to look next for hosts whose doubtful pages need wait no longer, and after which.
        self.next_comparison = 0.0
        self.compared_host = ""
        self.is_decided = False  # every row is final
        self.owes_feeds = False  # rows of an earlier run are kept from the feeds until then

    def take_values(self, variables: Mapping[str, str]) -> None:
        """Give the contract's actions the values that they name."""
        self._site_actions = {
            site: with_values(ACTIONS.validate_python(steps), variables)
            for site, steps in self.contract.definition.get("actions", {}).items()
        }

    def actions_for(self, url: str) -> tuple[Action, ...]:
        """The option's, else those of the contract's closest site; the site "" is every site."""
        if self.actions or not self._site_actions:
            return self.actions
        host = f".{urlsplit(url).hostname}".rstrip(".")
        sites = [site for site in self._site_actions if not site or host.endswith(f".{site}")]
        return self._site_actions[max(sites, key=len)] if sites else ()

    @property
    def may_fetch(self) -> bool:
        return not self.read_only and self.stored.stop_reason is None
