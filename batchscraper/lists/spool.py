"""A list that has been read whole, kept in a temporary file."""

import hashlib
import json
import re
import shutil
import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache
from tempfile import TemporaryFile
from typing import IO, Self

import orjson

from batchscraper.lists.layout import Layout
from batchscraper.lists.limits import MAX_LIST_BYTES, ListError, too_large, too_many_entries
from batchscraper.lists.shards import Shard
from batchscraper.model.entry import Entry, make_entry
from batchscraper.model.limits import MAX_ENTRIES
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import parse_target
from batchscraper.net.addresses import grants_for

_BLOCK = 1 << 18
_MAX_SEEN = 50_000
_SURROGATE = re.compile("[\ud800-\udfff]")
_NAMED = re.compile(r"https?://[a-z0-9.-]*\.[a-z]+/")
# Up to the end of the host and port.
_SITE = re.compile(r"(?:[^/?#]*//)?[^/?#]*[/?#]?")
# Cheap and generous: an IP literal ends in a number, where a name ends in letters.
_MAYBE_PRIVATE = re.compile(r"\[|localhost|0x|\d\.?(?::\d*)?\W*$", re.IGNORECASE)
_PORT = re.compile(r":\d+\W*$")


class UrlList:
    """The entries of a list, in a temporary file.

    Iterate it any number of times; close it, or use it in a `with` block.
    With a shard, iterating gives only that share. All else still describes the whole list.
    """

    name: str  # safe as a folder name
    source: str  # where it came from, without secrets
    count: int
    columns: list[str]  # the names in the entries' `input`, in order
    shard: Shard | None = None

    def __init__(
        self, entries: Iterable[Entry], *, is_local: bool, layout: Layout | None = None
    ) -> None:
        self.layout = layout or Layout()
        self._file = TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        self._hash = hashlib.sha256()
        hosts = _Hosts(is_local)
        try:
            self._write(entries, hosts)
        except BaseException:
            self.close()
            raise
        # With the count, so that a merge can tell whether its shards add up to the list.
        self.digest = f"{self._hash.hexdigest()}-{self.count}"
        self.granted = frozenset(hosts.granted)
        self.has_several_hosts = len(hosts.first_two) > 1

    def __iter__(self) -> Iterator[Entry]:
        for block in self._blocks():
            entries = map(make_entry, orjson.loads(block))
            if shard := self.shard:
                yield from (entry for entry in entries if shard.holds(entry.url))
            else:
                yield from entries

    def as_json(self) -> Iterator[str]:
        """The same entries in JSON arrays of many, which the ledger takes far more quickly."""
        for block in self._blocks():
            if shard := self.shard:
                block = orjson.dumps([each for each in orjson.loads(block) if shard.holds(each[1])])
            yield block.decode()

    def copy_to(self, file: IO[bytes]) -> None:
        """The whole list, each entry a JSON array on a line."""
        with self._lock:
            self._file.seek(0)
            shutil.copyfileobj(self._file, file)

    def narrow_to(self, shard: str | None) -> Self:
        if shard:
            self.shard = Shard.parse(shard)
            self.name += self.shard.suffix
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def _blocks(self) -> Iterator[bytes]:
        position = 0
        while True:
            with self._lock:
                self._file.seek(position)
                lines = self._file.read(_BLOCK) + self._file.readline()
            if not lines:
                return
            position += len(lines)
            yield b"[%b]" % lines[:-1].replace(b"\n", b",")

    def _write(self, entries: Iterable[Entry], hosts: "_Hosts") -> None:
        count, block = 0, bytearray()
        columns: dict[str, str] = {}
        for count, entry in enumerate(entries, 1):
            try:
                block += orjson.dumps(values := entry[:], None, orjson.OPT_APPEND_NEWLINE)
            except orjson.JSONEncodeError:
                block += (line := _without_surrogates(entry))
                values = orjson.loads(line)
            if len(block) > _BLOCK:
                self._flush(block, count)
            _, url, _, _, others = values
            if url[: url.find("/", 8) + 1] not in hosts.seen:
                hosts.note(url)
            if others:
                columns.update(others)
        self._flush(block, count)
        if not count:
            raise ListError("it has no entries")
        self.count, self.columns = count, list(columns)

    def _flush(self, block: bytearray, count: int) -> None:
        if count > MAX_ENTRIES:
            raise too_many_entries()
        if self._file.tell() + len(block) > MAX_LIST_BYTES:
            raise too_large("the text of its entries", MAX_LIST_BYTES)
        self._file.write(block)
        self._hash.update(block)
        block.clear()


def entries_in(digest: str) -> int:
    """How many entries the whole list with this digest has."""
    return int(digest.rpartition("-")[2])


class _Hosts:
    """Collects a list's private hosts, and whether it has several, without parsing every URL."""

    def __init__(self, grants: bool) -> None:
        self.first_two: set[str] = set()
        self.granted: set[str] = set()
        self._grants = grants
        self.seen: set[str] = set()  # sites, which need no second look

    def note(self, url: str) -> None:
        several = len(self.first_two) > 1
        if several and (named := _NAMED.match(url)):
            self._remember(named[0])
            return
        if several and not self._grants:
            return
        site = _SITE.match(url)[0]  # type: ignore[index]
        is_cut = site != url
        if is_cut:
            self._remember(site)
        if several and not _MAYBE_PRIVATE.search(_PORT.sub("", site[-300:])):
            return
        # Without a path, the site is the whole entry, quotes included.
        host = _host_of(site.lstrip(" \t\"'<“‘„«`") if is_cut else site)
        if not host:
            return
        if not several:
            self.first_two.add(host)
        if self._grants:
            self.granted.update(grants_for(host))

    def _remember(self, site: str) -> None:
        if len(self.seen) < _MAX_SEEN and len(site) < 300:
            self.seen.add(site)


@lru_cache(maxsize=1024)
def _host_of(site: str) -> str | None:
    try:
        return parse_target(site).host
    except PageError:
        return None


def _without_surrogates(entry: Entry) -> bytes:
    """They come from JSON escapes and from arguments that are not UTF-8."""
    return _SURROGATE.sub("\ufffd", json.dumps(entry, ensure_ascii=False)).encode() + b"\n"
