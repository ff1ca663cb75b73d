"""From options to a plan: read the list, find its folder, and resume its batch or start one."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path

from batchscraper.contracts import Contract, load_contract
from batchscraper.contracts.inputs import check_columns
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.browser.discovery import require_browser
from batchscraper.crawl.console import say
from batchscraper.crawl.feeds.check import LocalFeed
from batchscraper.crawl.llm.endpoint import require_model
from batchscraper.crawl.plan import Plan
from batchscraper.export.folder import is_own_file, refuse_foreign_files
from batchscraper.export.items import ITEM_FILES
from batchscraper.ledger import LEDGER_NAME, Ledger
from batchscraper.ledger.lock import lock_folder
from batchscraper.lists.source import UrlList, open_list
from batchscraper.model.batch import Batch
from batchscraper.model.errors import InputError
from batchscraper.model.headers import check_header_hosts
from batchscraper.model.options import Options
from batchscraper.model.secrets import require_secrets, storable
from batchscraper.net.proxies import Proxies

RESUME_HOURS = 12


def plan_for(options: Options, feeds: Sequence[LocalFeed] = (), spider: str | None = None) -> Plan:
    """Open the list and its folder. Whatever can raise InputError comes before any change."""
    contract = load_contract(options.contract)
    check_can_fetch(options, contract)
    with open_list(options) as urls:
        return plan_for_list(urls, contract, options, feeds, spider)


def plan_for_list(
    urls: UrlList,
    contract: Contract,
    options: Options,
    feeds: Sequence[LocalFeed] = (),
    spider: str | None = None,
) -> Plan:
    """For a caller that has the list open already, and has called check_can_fetch."""
    with ExitStack() as undo:
        if urls.layout.warning:
            say(urls.layout.warning)
        check_header_hosts(options.headers, urls.has_several_hosts)
        folder = folder_for(urls, options)
        if taken := [feed.path for feed in feeds if is_own_file(folder, feed.path, contract)]:
            raise InputError(f"The run writes {taken[0]} itself; give the feed another name.")
        if urls.source in (str(folder.resolve() / name) for name in ITEM_FILES):
            _refuse_own_items(folder, urls)
        if not (folder / LEDGER_NAME).exists():
            _refuse_to_append(feeds)
            make_folder(folder)
        undo.enter_context(lock_folder(folder))
        ledger = undo.enter_context(Ledger(folder, create=True))
        batch = _batch_for(ledger, urls, contract, options, feeds, spider)
        active = ActiveBatch(batch)
        return Plan(ledger, options, active, urls.granted, resources=undo.pop_all())


def check_can_fetch(options: Options, contract: Contract) -> None:
    """Raises InputError if something that the run will need is missing."""
    Proxies(options.proxy)
    require_browser(options)
    require_model(options, contract)


def change_options(ledger: Ledger, batch: Batch, options: Options, contract: str) -> None:
    """Carry on under other options. Stored pages are read again if that changes their reading."""
    before = Options.parse(batch.options)
    reads_alike = batch.contract == contract and before.reading == options.reading
    batch.options, withheld = storable(options)
    batch.withheld = sorted({*batch.withheld, *withheld})
    batch.contract = contract
    with ledger.transaction():
        ledger.batches.save_settings(batch)
        if options.is_staged:
            ledger.pages.hold_untried(batch.id)
        if options.max_pages and (
            ledger.pages.count_taken(batch.id) - batch.ramp.pages_before_round > options.max_pages
        ):
            ledger.reopening.take_back_untried(batch.id)
        if not reads_alike:
            ledger.reopening.for_reading(batch.id)


def folder_for(urls: UrlList, options: Options) -> Path:
    """Unless given, named after the list; with a suffix where another list has that name."""
    if options.out:
        return Path(options.out).expanduser()
    plain = Path("output", urls.name)
    own = plain.with_name(f"{urls.name}-{sha256(urls.source.encode()).hexdigest()[:8]}")
    if own.exists():
        return own
    if (plain / LEDGER_NAME).exists():
        with Ledger(plain) as ledger:
            batches = ledger.batches.all()
        if batches and all(batch.source != urls.source for batch in batches):
            return own
    return plain


def _refuse_own_items(folder: Path, urls: UrlList) -> None:
    if (folder / LEDGER_NAME).exists():
        raise InputError(
            f"A run into {folder} would replace or remove its list, {urls.source}. "
            "Choose another output folder."
        )


def _refuse_to_append(feeds: Sequence[LocalFeed]) -> None:
    for path, is_occupied in feeds:
        if is_occupied:
            raise InputError(f"The feed {path} is not empty, and appending would break it; use -O.")


def make_folder(folder: Path) -> None:
    try:
        if not (folder / LEDGER_NAME).exists():
            refuse_foreign_files(folder)
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, FileNotFoundError, PermissionError) as error:
        raise InputError(f"The output folder {folder} cannot be made: {error.strerror}.") from None


def _batch_for(
    ledger: Ledger,
    urls: UrlList,
    contract: Contract,
    options: Options,
    feeds: Sequence[LocalFeed],
    spider: str | None,
) -> Batch:
    why = ""
    if last := ledger.batches.latest():
        why = _why_not_resume(last, urls, contract, options)
        if not why:
            _refuse_to_append([feed for feed in feeds if str(feed.path) not in last.feeds])
            require_secrets(last.withheld, options)
            change_options(ledger, last, options, last.contract)
            say(f"Resuming the unfinished batch in {ledger.folder}.")
            return last
    _refuse_to_append(feeds)
    batch = Batch(urls.name, urls.source, urls.digest, contract.stored, *storable(options))
    batch.spider, batch.columns = spider, urls.columns
    with ledger.long_transaction():
        ledger.batches.draft(batch)
        for entries in urls.as_json():
            ledger.batches.add_json(batch, entries)
        ledger.batches.publish(batch, urls.granted)
        if batch.total:
            check_columns(contract.input_columns, batch.columns)
    entries = f"{batch.total:,} {'entry' if batch.total == 1 else 'entries'}"
    say(f"Starting a new batch of {entries} in {ledger.folder}{why and f', as {why}'}.")
    return batch


def _why_not_resume(last: Batch, urls: UrlList, contract: Contract, options: Options) -> str:
    if last.finished_at:
        return "the last one is finished"
    if last.list_digest != urls.digest:
        return "the list has changed"
    if last.options.get("shard") != options.shard:
        return "the shard has changed"
    if not contract.is_same(last.contract):
        return "the contract has changed"
    if options.resume is False:
        return "resume is false"
    if not options.resume and time.time() - last.active_at > RESUME_HOURS * 3600:
        return f"the last one was active over {RESUME_HOURS} hours ago (resume=true carries it on)"
    return ""
