"""The bundle: a run's list, contract and options, sent to a cluster's nodes inside the egg.

Scrapyd takes no other upload, and shows a job's arguments to all who ask, but never an egg.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import IO, Any

import orjson

from batchscraper.contracts import Contract, restore_contract
from batchscraper.crawl.scrapyd.egg import writing_egg
from batchscraper.lists.source import UrlList
from batchscraper.model.entry import Entry
from batchscraper.model.options import Options, options_with
from batchscraper.model.traits import Trait

SHARD_SPIDER = "shard"
SWEEP_SPIDER = "sweep"
# Under the project's items folder, which Scrapyd serves: N/ is a shard's, and N.json its status.
PARTS = "parts"

_PACKAGE = "batchscraper_bundle"
_NODE_SETTINGS = {
    "SPIDER_MODULES": ["batchscraper.crawl.scrapyd.spiders"],
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}


@dataclass(frozen=True)
class Bundle:
    """The list, the contract and the options of a run on a cluster."""

    urls: UrlList
    contract: Contract
    options: dict[str, Any]  # only those that were given: the others follow the settings

    def write_egg(self, file: IO[bytes], settings: Mapping[str, Any]) -> None:
        urls = self.urls
        manifest = {
            "name": urls.name,
            "source": urls.source,
            "grants": bool(urls.granted),
            "contract": self.contract.stored,
            "options": self.options,
        }
        with writing_egg(file, {**settings, **_NODE_SETTINGS}) as egg:
            egg.writestr(f"{_PACKAGE}/__init__.py", "")
            egg.writestr(f"{_PACKAGE}/manifest.json", orjson.dumps(manifest))
            with egg.open(f"{_PACKAGE}/entries.jsonl", "w", force_zip64=True) as entries:
                urls.copy_to(entries)


def options_to_send(options: Options) -> dict[str, Any]:
    local = set(options_with(Trait.LOCAL))
    return options.model_dump(mode="json", exclude_unset=True, exclude=local)


def open_bundle() -> Bundle:
    """Read the bundle of the egg that this node is running. The caller closes the list."""
    manifest = orjson.loads(files(_PACKAGE).joinpath("manifest.json").read_bytes())
    with files(_PACKAGE).joinpath("entries.jsonl").open("rb") as lines:
        urls = UrlList(map(Entry._make, map(orjson.loads, lines)), is_local=manifest["grants"])
    urls.name, urls.source = manifest["name"], manifest["source"]
    return Bundle(urls, restore_contract(manifest["contract"]), manifest["options"])
