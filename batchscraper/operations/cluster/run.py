"""Runs a list on Scrapyd nodes, from opening it to the merged folder."""

import secrets
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import orjson

from batchscraper.contracts import load_contract
from batchscraper.crawl.console import say
from batchscraper.crawl.opening import RESUME_HOURS, folder_for, make_folder
from batchscraper.crawl.scrapyd.bundle import Bundle, options_to_send
from batchscraper.export.atomic import replacing
from batchscraper.ledger.lock import lock_folder
from batchscraper.lists.source import open_list
from batchscraper.model.errors import ExitCode, InputError
from batchscraper.model.headers import check_header_hosts
from batchscraper.model.options import Options
from batchscraper.model.secrets import require_secrets, storable
from batchscraper.operations.cluster.dispatch import Dispatcher
from batchscraper.operations.cluster.node import Node, NodeError, nodes_at
from batchscraper.operations.cluster.project import Project
from batchscraper.operations.merge import merge_into_locked

SHARDS_PER_NODE = 2
MAX_SHARDS = 1000
PATIENCE_SECONDS = 60

_STATE_FILE = "project.json"


def run_on_nodes(
    given: Mapping[str, Any], settings: Mapping[str, Any], addresses: str, shards: int | None
) -> ExitCode:
    options = Options.parse(given)
    patience = _patience(settings)
    _check_options(options, shards)
    contract = load_contract(options.contract)
    nodes = _nodes(addresses)
    with open_list(options) as urls, TemporaryFile() as egg_file:
        check_header_hosts(options.headers, urls.has_several_hosts)
        if urls.layout.warning:
            say(urls.layout.warning)
        bundle = Bundle(urls, contract, options_to_send(options))

        @cache
        def egg() -> IO[bytes]:
            bundle.write_egg(egg_file, settings)
            return egg_file

        make_folder(folder := folder_for(urls, options))
        with lock_folder(folder):
            work = folder / f".cluster-{sha256(urls.source.encode()).hexdigest()[:8]}"
            project = _project_for(work, bundle, options, nodes, shards)
            try:
                parts = Dispatcher(project, nodes, egg, work, patience).run(urls.count)
            except KeyboardInterrupt:
                say(f"The nodes carry on with {project.name}: the same command reattaches.")
                return ExitCode.INTERRUPTED
            finally:
                (work / _STATE_FILE).touch()
            code = merge_into_locked(folder, parts)
            # The state file goes only once the nodes have no egg: it alone names the project.
            project.remove(nodes)
            (work / _STATE_FILE).unlink()
            shutil.rmtree(work)
            return code


def _patience(settings: Mapping[str, Any]) -> float:
    try:
        return float(settings.get("BATCHSCRAPER_NODE_PATIENCE", PATIENCE_SECONDS))
    except ValueError:
        raise InputError("BATCHSCRAPER_NODE_PATIENCE must be a number of seconds.") from None


def _check_options(options: Options, shards: int | None) -> None:
    if options.shard:
        raise InputError("--nodes cuts the list into shards itself; leave out --shard.")
    if options.max_pages:
        raise InputError("Nodes cannot share a page budget; use --max-time, or a shorter list.")
    if options.lane == "my-browser":
        raise InputError("Nodes cannot use your own browser; choose another lane.")
    if shards is not None and not 1 <= shards <= MAX_SHARDS:
        raise InputError(f"--shards must be from 1 to {MAX_SHARDS:,}.")


def _nodes(addresses: str) -> list[Node]:
    """Raises InputError unless at least one of them can be used."""
    nodes = nodes_at(addresses)
    causes = []
    for node in nodes:
        try:
            node.live_jobs("")
        except NodeError as error:
            causes.append(f"{node} {error}.")
        else:
            return nodes
    raise InputError(" ".join(causes) or "--nodes names no node.")


def _project_for(
    work: Path, bundle: Bundle, options: Options, nodes: list[Node], shards: int | None
) -> Project:
    """The project that an earlier command left on the nodes, if it can be resumed, or a new one."""
    identity = {
        "the list": bundle.urls.digest,
        "the contract": bundle.contract.digest,
        **_reading_traits(options),
    }
    why = ""
    if (work / _STATE_FILE).exists():
        state = orjson.loads((work / _STATE_FILE).read_bytes())
        last = Project(state["project"], state["shards"], is_new=False)
        # An option that is newer than the file had its default then.
        before = _reading_traits(Options()) | state["traits"]
        if changed := [what for what in identity if identity[what] != before[what]]:
            why = f"{changed[0]} has changed"
        elif shards not in (None, last.shards):
            why = "the number of shards has changed"
        elif options.resume is False:
            why = "resume is false"
        elif not options.resume and not _was_active(last, nodes, work / _STATE_FILE):
            why = f"the last one was active over {RESUME_HOURS} hours ago"
        else:
            require_secrets(state["withheld"], options)
            say(f"Reattaching to {last.name} on the nodes.")
            return last
        last.remove(nodes)
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(mode=0o700)  # for ledgers, which are private
    project = Project(
        f"batchscraper-{secrets.token_hex(6)}", shards or SHARDS_PER_NODE * len(nodes)
    )
    state = {"project": project.name, "shards": project.shards, "traits": identity}
    with replacing(work / _STATE_FILE) as file:
        file.write(orjson.dumps(state | {"withheld": storable(options)[1]}))
    say(
        f"Starting {bundle.urls.count:,} entries in {project.shards:,} shards as the Scrapyd "
        f"project {project.name}{why and f', as {why}'}."
    )
    return project


def _reading_traits(options: Options) -> dict[str, Any]:
    """The reading options, under the keys that project.json has for them."""
    values = options.reading
    return {"the set of formats": values.pop("formats"), **values}


def _was_active(project: Project, nodes: list[Node], state_file: Path) -> bool:
    """The nodes may have gone on for days after the last command left them."""
    times = [state_file.stat().st_mtime]
    for node in nodes:
        with suppress(NodeError):
            for number in range(1, project.shards + 1):
                times.append(project.status(node, number).get("updated_at", 0))
    return time.time() - max(times) <= RESUME_HOURS * 3600
