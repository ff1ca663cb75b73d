"""Every use of a private Scrapy, Twisted or Playwright name, and nothing else.

Each is here for want of a public way. tests/crawl/test_compat.py fails when one of the names moves,
or when another module uses one. They are why pyproject.toml gives the libraries upper bounds.
"""

from collections.abc import Callable
from typing import Any

from scrapy.core.downloader._idna_patch import _install_twisted_idna_fallbacks
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.utils._download_handlers import check_stop_download as check_stop_download
from scrapy.utils._download_handlers import make_response as make_response
from twisted.internet.error import ConnectionDone
from twisted.protocols.tls import TLSMemoryBIOProtocol
from twisted.python.failure import Failure
from twisted.web.iweb import IPolicyForHTTPS


def is_closing(engine: ExecutionEngine) -> bool:
    """Whether the spider has begun to close. Scrapy's signal comes only after all downloads end."""
    return engine._slot is not None and engine._slot.closing is not None


def finish_closing_scraper(engine: ExecutionEngine) -> None:
    """A scraper that began to close during an item from start() never notices that item's end."""
    slot = engine.scraper.slot
    if slot is not None and slot.closing is not None and not slot.closing.called:
        engine.scraper._check_if_closing()


def send_to_pipelines(engine: ExecutionEngine, item: object) -> None:
    """What the engine does with an item from start(), less its wait for the scheduler's turn."""
    engine.scraper._start_itemproc_nowait(item)


def kill_playwright_driver(context_manager: Any) -> None:
    """Playwright only asks its driver to end, which a hung one never does."""
    context_manager._client._transport._proc.kill()


def accept_all_host_names() -> None:
    """Let Twisted take the names that IDNA 2008 refuses, as Scrapy's own handler does."""
    _install_twisted_idna_fallbacks()


def tls_policy_from_settings(crawler: Crawler) -> IPolicyForHTTPS:
    """The TLS policy that Scrapy's own handler would use."""
    # Scrapy inspects the stack as it imports this, which would add a fifth to every start.
    from scrapy.core.downloader.contextfactory import _load_context_factory_from_settings

    return _load_context_factory_from_settings(crawler)


def watch_below_tls(layer: Any, on_lost: Callable[[bool], None]) -> None:
    """If the layer is TLS, `on_lost` is told whether the connection was reset.

    TLS itself reports a reset just as it does a close without close_notify, which is common.
    """
    if not isinstance(layer, TLSMemoryBIOProtocol):
        return
    tls: Any = layer

    def note_and_report(reason: Failure) -> None:
        del tls.connectionLost
        has_closed = tls._lostTLSConnection or reason.check(ConnectionDone)
        on_lost(bool(tls._reason) or not has_closed)
        tls.connectionLost(reason)

    tls.connectionLost = note_and_report
