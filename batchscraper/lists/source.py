"""Opens the list that the options name: a file, standard input, inline URLs or an address."""

import json
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from math import isnan
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import unquote, urlsplit

from batchscraper.lists.columns import cell_kind, is_file_name
from batchscraper.lists.formats import copy_bounded, read_entries
from batchscraper.lists.layout import Layout
from batchscraper.lists.limits import MAX_LIST_BYTES, ListError, too_large
from batchscraper.lists.remote import RemoteList, shown_address
from batchscraper.lists.shards import split_host
from batchscraper.lists.spool import UrlList
from batchscraper.model.entry import Entry
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import mask_passwords, parse_target, unwrap

__all__ = ["UrlList", "open_items", "open_list", "read_file", "write_items"]

_INLINE_SEPARATOR = re.compile(r""",*\s[\s,]*|,+(?=["']?https?://)""", re.IGNORECASE)
_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_PLAINLY_A_HOST = re.compile(r"www\.|localhost|\[|[\d.]+$|.*:\d+$", re.IGNORECASE)
_RESERVED_SUFFIXES = (".example", ".test", ".invalid", ".internal", ".localhost")
_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]+')
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 120


def open_list(options: Options) -> UrlList:
    """Reads the whole list. Raises InputError, with the cause, if any of it cannot be read."""
    return _open_whole(options).narrow_to(options.shard)


def read_file(
    file: IO[bytes], name: str, url_column: str | None, is_local: bool, encoding: str | None = None
) -> UrlList:
    """A seekable file's list. Only a local one may name private addresses. Raises ListError."""
    layout = Layout()
    entries = read_entries(file, name, url_column, layout, encoding)
    return UrlList(entries, is_local=is_local, layout=layout)


def write_items(items: Iterable[Any], file: IO[bytes]) -> None:
    """A program's URLs or dicts as a JSON list, so that they are read as any list is."""
    file.write(b"[")
    for position, item in enumerate(items):
        if isinstance(item, Mapping):
            plain: Any = {str(name): _cell(value) for name, value in item.items()}
        elif isinstance(item, list | tuple):
            plain = [_cell(value) for value in item]
        else:
            plain = str(_cell(item))
        file.write(b",\n" * bool(position) + json.dumps(plain, default=str).encode())
    file.write(b"]")


def open_items(file: IO[bytes], options: Options) -> UrlList:
    """Opens what write_items wrote."""
    with _reading("the list"):
        urls = read_file(file, "list.json", options.url_column, is_local=True)
    return _named_by_digest(urls, "list").narrow_to(options.shard)


def _cell(value: Any) -> Any:
    """Data frames write a gap as NaN."""
    return "" if value is None or (isinstance(value, float) and isnan(value)) else value


def _open_whole(options: Options) -> UrlList:
    if options.urls and options.urls_from:
        raise InputError("Give either urls or urls_from, not both.")
    if options.urls_from:
        return _open_remote(options.urls_from, options)
    if not options.urls or not options.urls.strip():
        raise InputError("No list was given: set urls to a file, - or URLs, or set urls_from.")
    if options.urls == "-":
        return _open_standard_input(options)
    path = Path(os.path.expanduser(options.urls))  # noqa: PTH111 (Path's raises for ~nobody)
    words = [word for word in _INLINE_SEPARATOR.split(options.urls.strip()) if word]
    # Unlike Path.exists, this takes text of any length.
    if not os.path.lexists(path) and _are_urls(words):
        with _reading("the URLs"):
            entries = (Entry(position, word) for position, word in enumerate(words, 1))
            return _named_by_digest(UrlList(entries, is_local=True), "inline")
    return _open_file(path, options)


def _are_urls(words: list[str]) -> bool:
    """A mistyped file name must not be fetched as a host."""
    words = [unwrap(word) for word in words]
    if any(_SCHEME.match(word) for word in words):
        return True
    return bool(words) and all(cell_kind(word) and not _is_path(word) for word in words)


def _is_path(word: str) -> bool:
    first, _, rest = word.removeprefix("//").partition("/")
    if _PLAINLY_A_HOST.match(first):
        return False
    is_page = rest.lower().endswith((".html", ".htm", ".pdf"))
    if os.path.isdir(first) or (is_file_name(rest.rpartition("/")[2]) and not is_page):  # noqa: PTH112
        return True
    suffix = split_host(first).suffix
    return suffix in ("md", "zip") or not (suffix or first.endswith(_RESERVED_SUFFIXES))


def _open_file(path: Path, options: Options) -> UrlList:
    with _reading(f"the list {mask_passwords(str(path)[:2000])[:300]}"):
        if "\0" in str(path) or not os.path.lexists(path):
            raise ListError("there is no such file; if it is a URL, start it with https://")
        if path.is_dir():
            raise ListError("it is a folder; name the list file in it")
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):  # such as <(command)
                return _named_by_digest(_read_stream(file, path.name, options), "stdin")
            if status.st_size > MAX_LIST_BYTES:
                raise too_large("it", MAX_LIST_BYTES)
            urls = read_file(file, path.name, options.url_column, True, options.encoding)
    urls.name = _folder_name(_stem(path.name))
    urls.source = os.fsencode(path.resolve()).decode(errors="backslashreplace")
    return urls


def _open_standard_input(options: Options) -> UrlList:
    with _reading("standard input"):
        if sys.stdin is None:
            raise ListError("it is closed")
        return _named_by_digest(_read_stream(sys.stdin.buffer, "", options), "stdin")


def _read_stream(stream: IO[bytes], name: str, options: Options) -> UrlList:
    with TemporaryFile() as copy:
        copy_bounded(stream, copy, "it", MAX_LIST_BYTES)
        return read_file(copy, name, options.url_column, True, options.encoding)


def _open_remote(written: str, options: Options) -> UrlList:
    with _reading(f"the list at {shown_address(written)}"):
        try:
            address = parse_target(written)
        except PageError:
            address = None
        if not address or (address.scheme_guessed and is_file_name(written)):
            raise ListError("urls_from takes an http or https address; a file goes in urls")
        remote = RemoteList(address, options)
        urls = UrlList(remote.entries(), is_local=False, layout=remote.layout)
    stem = _stem(PurePosixPath(unquote(urlsplit(address.url).path)).name)
    urls.name = _folder_name(f"{address.host}-{stem}" if stem else address.host)
    # The query tells lists apart, but may hold a token.
    plain, _, query = mask_passwords(address.url).partition("?")
    urls.source = f"{plain}?{sha256(query.encode()).hexdigest()[:16]}" if query else plain
    return urls


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except ListError as error:
        raise InputError(f"Cannot read {what}: {error}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {what}: {error.strerror or error}.") from None


def _named_by_digest(urls: UrlList, kind: str) -> UrlList:
    urls.name, urls.source = f"{kind}-{urls.digest[:8]}", urls.digest
    return urls


def _stem(file_name: str) -> str:
    return PurePosixPath(re.sub(r"(?i)\.gz$", "", file_name)).stem


def _folder_name(text: str) -> str:
    safe = _UNSAFE_IN_NAMES.sub("_", text).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    name = safe.strip(". ") or "list"
    return f"list-{name}" if _WINDOWS_DEVICE.match(name) else name
