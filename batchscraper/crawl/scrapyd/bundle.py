"""What a cluster's nodes are sent: an egg that also holds the list, the contract and the options.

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
from batchscraper.model.options import Options

SHARD_SPIDER = "shard"
SWEEP_SPIDER = "sweep"
# Under the project's items folder, which Scrapyd serves: N/ is a shard's, and N.json its status.
PARTS = "parts"

_PACKAGE = "batchscraper_parcel"
_NODE_SETTINGS = {
    "SPIDER_MODULES": ["batchscraper.crawl.scrapyd.spiders"],
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}


@dataclass(frozen=True)
class Parcel:
    urls: UrlList
    contract: Contract
    options: dict[str, Any]  # only those that were given: the others follow the settings

    def write_egg(self, file: IO[bytes], settings: Mapping[str, Any]) -> None:
        urls = self.urls
        label = {
            "name": urls.name,
            "source": urls.source,
            "grants": bool(urls.granted),
            "contract": self.contract.stored,
            "options": self.options,
        }
        with writing_egg(file, {**settings, **_NODE_SETTINGS}) as egg:
            egg.writestr(f"{_PACKAGE}/__init__.py", "")
            egg.writestr(f"{_PACKAGE}/label.json", orjson.dumps(label))
            with egg.open(f"{_PACKAGE}/entries.jsonl", "w", force_zip64=True) as entries:
                urls.copy_to(entries)


def options_to_send(options: Options) -> dict[str, Any]:
    local = {"urls", "urls_from", "out", "resume"}
    return options.model_dump(mode="json", exclude_unset=True, exclude=local)


def open_parcel() -> Parcel:
    """On a node. The caller closes the list."""
    label = orjson.loads(files(_PACKAGE).joinpath("label.json").read_bytes())
    with files(_PACKAGE).joinpath("entries.jsonl").open("rb") as lines:
        urls = UrlList(map(Entry._make, map(orjson.loads, lines)), is_local=label["grants"])
    urls.name, urls.source = label["name"], label["source"]
    return Parcel(urls, restore_contract(label["contract"]), label["options"])
