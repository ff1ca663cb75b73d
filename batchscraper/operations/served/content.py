"""A result in the formats that a caller asks for, whichever its batch was submitted with."""

import asyncio
from base64 import b64encode
from collections.abc import Callable, Collection
from fnmatch import fnmatchcase
from typing import Any

from batchscraper.contracts import load_contract
from batchscraper.export.chunks import chunks_of
from batchscraper.extract.frames import SECONDS_PER_PAGE
from batchscraper.extract.pool import ReaderPool
from batchscraper.ledger import Ledger
from batchscraper.model.batch import PRUNED
from batchscraper.model.capture import Capture
from batchscraper.model.errors import CommandError
from batchscraper.model.formats import FORMATS, READER_FORMATS, Format
from batchscraper.model.options import Options
from batchscraper.model.outcomes import WITH_CONTENT
from batchscraper.model.reading import Reading, ReadSpec
from batchscraper.operations.served.errors import ConflictError
from batchscraper.operations.served.results import Result

PNG_URL = "data:image/png;base64,"

_READERS = 2
_PAGES_AT_ONCE = 8
_PNG = FORMATS["screenshot"].file_ending()


def require_content(result: Result) -> None:
    """A success whose text was pruned is refused, not answered with none."""
    if result.batch.pruned_at and result.row["status"] in WITH_CONTENT:
        raise ConflictError("content_pruned", f"{result.batch.uid} has no content. {PRUNED}")


def files_or_page(
    ledger: Ledger, result: Result, formats: Collection[str]
) -> dict[str, str] | Capture:
    """The formats' files if the batch made them, or else the page to make them from."""
    if {*formats} - {"json"}:
        require_content(result)
    wanted = set(formats) & set(READER_FORMATS)
    if not wanted or result.row["status"] not in WITH_CONTENT:
        return {}
    if wanted <= set(Options.parse(result.batch.options).formats):
        files = ledger.readings.files(result.page_id)
        return {
            ending: data.decode("utf-8-sig") for ending, data in files.items() if ending != _PNG
        }
    return ledger.attempts.capture(result.page_id) or {}


def screenshot_of(ledger: Ledger, result: Result) -> str | None:
    """As a data URL, which needs no key to open. None unless its batch asked for one."""
    picture = ledger.readings.files(result.page_id).get(_PNG) if result.page_id else None
    return PNG_URL + b64encode(picture).decode() if picture else None


def content_of(result: Result, files: dict[str, str], formats: Collection[str]) -> dict[str, Any]:
    """Each format's value; None where the row has none, as a failure has no Markdown."""
    row = result.row
    if row["status"] not in WITH_CONTENT:
        return dict.fromkeys(FORMATS)
    values: dict[str, Any] = {name: _value(FORMATS[name], files) for name in READER_FORMATS}
    if values["links"]:
        wanted = _link_test(result.submission.link_filter or {})
        values["links"] = list(filter(wanted, values["links"]))
    if "chunks" in formats:
        values["chunks"] = list(chunks_of(row, Options.parse(result.batch.options).chunk_size))
    return values | {"markdown": row["markdown"], "json": row["data"] or {}}


def _value(format: Format, files: dict[str, str]) -> str | list[str] | None:
    texts = format.files_in(files)
    if format.is_numbered:
        return texts
    if not texts:
        return None
    return [line for line in texts[0].split("\n") if line] if format.is_lines else texts[0]


class Rereader:
    """Reads stored pages in processes of their own, under the reader's time limit."""

    def __init__(self, seconds: float = SECONDS_PER_PAGE) -> None:
        self._seconds = seconds
        self._pool: ReaderPool | None = None
        self._room = asyncio.Semaphore(_PAGES_AT_ONCE)
        self._awaited: set[asyncio.Future[Reading]] = set()

    async def files(
        self, result: Result, capture: Capture, wanted: Collection[str]
    ) -> dict[str, str]:
        formats = tuple(name for name in READER_FORMATS if name in wanted)
        options = Options.parse(result.batch.options | {"formats": formats})
        spec = ReadSpec(load_contract("page").stored, options.reading)
        async with self._room:
            self._pool = self._pool or ReaderPool(_READERS, self._broken, self._seconds)
            answer: asyncio.Future[Reading] = asyncio.get_running_loop().create_future()
            self._awaited.add(answer)
            answer.add_done_callback(self._awaited.discard)
            self._pool.submit(capture, spec, answer.set_result)
            reading = await asyncio.shield(answer)
        if reading.outcome.reason == "internal_error":
            raise CommandError(reading.outcome.detail)
        return reading.files

    async def close(self) -> None:
        if self._pool:
            await self._pool.close()

    def _broken(self, error: BaseException) -> None:
        self._pool = None
        for answer in self._awaited:
            if not answer.done():
                answer.set_exception(CommandError(str(error)))


def _link_test(link_filter: dict[str, list[str]]) -> Callable[[str], bool]:
    """A glob may describe the whole URL or its path."""

    def matches(url: str, globs: list[str]) -> bool:
        path = "/" + "".join(url.split("/", 3)[3:]).partition("#")[0].partition("?")[0]
        return any(fnmatchcase(url, glob) or fnmatchcase(path, glob) for glob in globs)

    include, exclude = link_filter.get("include") or ["*"], link_filter.get("exclude") or []
    return lambda url: matches(url, include) and not matches(url, exclude)
