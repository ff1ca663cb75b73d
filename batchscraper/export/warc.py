"""A batch as a WARC 1.1 file: each page's redirects and response, and each entry's row."""

import gzip
import re
from base64 import b32encode
from hashlib import sha256
from http.client import responses
from typing import IO
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

import orjson

from batchscraper import __version__
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch
from batchscraper.model.capture import Capture, iso_time
from batchscraper.model.compression import unpack
from batchscraper.model.outcomes import PageError

# The first three describe the transfer, not the body as written here; a cookie is a secret.
_LEFT_OUT = ("content-encoding", "content-length", "transfer-encoding", "set-cookie")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")
_RESPONSE = "application/http; msgtype=response"
_URL_CHARACTERS = "%/:?#[]@!$&'()*+,;=~"


def write_warc(file: IO[bytes], ledger: Ledger, batch: Batch) -> None:
    created = iso_time(batch.created_at)
    about = {"software": f"batchscraper/{__version__}", "format": "WARC File Format 1.1"}
    info = _header_lines(about | {"isPartOf": batch.uid})
    _write(file, "warcinfo", _id(batch.uid), created, "application/warc-fields", info, {})
    for stored in ledger.rows.for_export(batch):
        row = stored.row
        date = row["fetched_at"] or created
        # Under the page's own URL, replay tools would show the row in place of the page.
        fields = {"WARC-Target-URI": f"urn:batchscraper:{batch.uid}:{row['line']}"}
        # A pending row shows no attempt.
        if row["fetched_at"] and (capture := ledger.attempts.capture(stored.page_id)):
            response_id = _id(f"{batch.uid}/{row['url_hash']}/{date}")
            if stored.first_line == row["line"]:
                _write_redirects(file, capture, response_id)
                _write_capture(file, capture, response_id)
            fields["WARC-Refers-To"] = response_id
        block = orjson.dumps({key: value for key, value in row.items() if key != "markdown"})
        record_id = _id(f"{batch.uid}/{row['line']}/{_digest(block)}")
        _write(file, "metadata", record_id, date, "application/json", block, fields)


def _write_redirects(file: IO[bytes], capture: Capture, response_id: str) -> None:
    """Rebuilt from each hop's URL and status, which is all that the ledger keeps of it."""
    urls = [_uri(each["url"]) for each in capture.redirects] + [_uri(capture.final_url)]
    for number, redirect in enumerate(capture.redirects):
        url, *later = urls[number:]
        if url in later:  # it was visited again, as for a cookie, and a replay would loop
            continue
        status = redirect["status"] if 300 <= redirect["status"] < 400 else 302  # a meta refresh
        block = _http_head(status, {"location": later[0], "content-length": "0"})
        fields = {"WARC-Target-URI": url, "WARC-Payload-Digest": _digest(b"")}
        date = iso_time(capture.fetched_at)
        _write(file, "response", _id(f"{response_id}/{number}"), date, _RESPONSE, block, fields)


def _write_capture(file: IO[bytes], capture: Capture, record_id: str) -> None:
    headers = {name: value for name, value in capture.headers.items() if name not in _LEFT_OUT}
    try:
        body = unpack(capture.body, capture.compression)
    except PageError:
        body, headers["content-encoding"] = capture.body, capture.compression
    fields = {"WARC-Target-URI": _uri(capture.final_url), "WARC-Payload-Digest": _digest(body)}
    date = iso_time(capture.fetched_at)
    if capture.lane != "http":
        # No server sent this: it is the page as a browser left it.
        content_type = headers.get("content-type", "text/html")
        if "html" in content_type.lower():
            content_type = "text/html; charset=utf-8"
        _write(file, "resource", record_id, date, content_type, body, fields)
        return
    head = _http_head(capture.http_status, headers | {"content-length": str(len(body))})
    _write(file, "response", record_id, date, _RESPONSE, head + body, fields)


def _http_head(status: int, headers: dict[str, str]) -> bytes:
    status_line = f"HTTP/1.1 {status} {responses.get(status, '')}\r\n"
    return status_line.encode() + _header_lines(headers) + b"\r\n"


def _uri(url: str) -> str:
    return quote(url.partition("#")[0], _URL_CHARACTERS)


def _write(
    file: IO[bytes],
    kind: str,
    record_id: str,
    date: str,
    content_type: str,
    block: bytes,
    fields: dict[str, str],
) -> None:
    head = {
        "WARC-Type": kind,
        "WARC-Record-ID": record_id,
        "WARC-Date": date,
        **fields,
        "WARC-Block-Digest": _digest(block),
        "Content-Type": content_type,
        "Content-Length": str(len(block)),
    }
    record = b"WARC/1.1\r\n%b\r\n%b\r\n\r\n" % (_header_lines(head), block)
    # Each record is a gzip member of its own, so that readers can seek to it.
    file.write(gzip.compress(record, compresslevel=3, mtime=0))


def _header_lines(headers: dict[str, str]) -> bytes:
    lines = (_CONTROLS.sub(" ", f"{name}: {value}") + "\r\n" for name, value in headers.items())
    return "".join(lines).encode()


def _id(name: str) -> str:
    return f"<{uuid5(NAMESPACE_URL, name).urn}>"


def _digest(content: bytes) -> str:
    return f"sha256:{b32encode(sha256(content).digest()).decode()}"
