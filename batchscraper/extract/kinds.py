"""Detects a response's kind of content from its type and bytes, as servers often mislabel it."""

import re

import orjson

from batchscraper.model.outcomes import PageError, failed

_KINDS = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
    "text/csv": "csv",
    "application/csv": "csv",
    "text/tab-separated-values": "csv",
    "application/x-ndjson": "json",
    "application/jsonl": "json",
    "application/yaml": "text",
    "application/x-yaml": "text",
    "application/toml": "text",
    "application/javascript": "text",
}
# These say nothing, or are checked against the bytes: a missing file's page is often sent so.
_VAGUE = frozenset(
    {"", "*/*", "application/octet-stream", "binary/octet-stream", "application/unknown"}
    | {"unknown/unknown", "application/pdf", "application/x-pdf", "application/force-download"}
)
_OFFICE_TYPE = re.compile(
    r"application/(?:msword|rtf|epub\+zip|vnd\.(?:ms-(?:excel|word|powerpoint)|openxml|oasis\.open))"
)
_SNIFFED = 1024
_PDF = re.compile(rb"[^<]{0,1000}?%PDF-\d")
_SIGNATURE = re.compile(rb"GIF8[79]a|\x89PNG|\xff\xd8\xff|\x1f\x8b\x08|%!PS")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
    r"<(?:!doctype\s+html|html|head|body|title|meta|script|div|table|h1|p)[\s>]",
    re.IGNORECASE | re.DOTALL,
)


def is_pdf(media_type: str, body: bytes) -> bool:
    """A PDF may have stray bytes before its header, but a text may also speak of one."""
    return bool(body.startswith(b"%PDF-") or (media_type in _VAGUE and _PDF.match(body)))


def is_office(body: bytes) -> bool:
    """Whether it starts as a zip archive, as the container of older Office files, or as RTF."""
    return body.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"{\\rtf"))


def kind_of_text(media_type: str, body: bytes, source: str) -> str:
    """The kind of a body that decodes to `source`. Raises PageError if it is not text at all."""
    opening = source[:_SNIFFED]
    kind = _named_kind(media_type)
    if not source or source.isspace():
        return kind or "text"
    is_html = _HTML.match(opening)
    if _OFFICE_TYPE.match(media_type):
        # Sites send tables as HTML or CSV under Excel's type, and a missing file's page under any.
        if not is_html and media_type != "application/vnd.ms-excel":
            raise _unsupported(f"The content is sent as {media_type[:80]}, but is no such document")
    elif kind is None and media_type not in _VAGUE:
        raise _unsupported(f"The content is {media_type[:80]}, which has no text to read")
    if _SIGNATURE.match(body) or (
        not is_html and len(_CONTROL.findall(opening)) * 50 > len(opening)
    ):
        raise _unsupported(f"The content is binary, sent as {media_type[:80] or 'no type'}")
    if is_html and kind in (None, "xml", "json", "csv"):
        return "html" if kind != "xml" or "<html" in opening.lower() else "xml"
    if kind in (None, "html") and opening.lstrip().startswith(("{", "[")) and _is_json(source):
        return "json"
    return kind or ("xml" if opening.startswith("<?xml") else "text")


def _named_kind(media_type: str) -> str | None:
    if media_type in _KINDS:
        return _KINDS[media_type]
    if media_type.endswith(("/json", "+json")):
        return "json"
    if media_type.endswith(("/xml", "+xml")) and not media_type.startswith("image/"):
        return "xml"
    return "text" if media_type.startswith("text/") else None


def _is_json(source: str) -> bool:
    try:
        orjson.loads(source)
    except orjson.JSONDecodeError:
        return False
    return True


def _unsupported(what: str) -> PageError:
    return PageError(failed("unsupported_content", f"{what}; its bytes are kept in the ledger."))
