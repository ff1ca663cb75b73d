"""Tells from a document's own syntax whether it is whole, where HTTP cannot say."""

import re

import orjson

from batchscraper.model.outcomes import failed

UNFINISHED = failed("connection_error", "The document stops before its end; retry later.")

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+")
_JSON = re.compile(rb'\[\s*+["{\[\d]|\{\s*+"')
_XML_ROOT = re.compile(
    rb"<\?xml(?:[^<]++|<\?|<!--.*?-->|<!)*+<([A-Za-z_][\w:.-]*+)[^>]*+(?<!/)>", re.DOTALL
)
_PROLOGUE_BYTES = 4096
_TAIL_BYTES = 1024
_HTML_START = re.compile(rb"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_HTML_END = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)
# Unlike those of p, li or body, the end tags of these may not be left out.
_CONTAINER = re.compile(rb"<(/?)(?:div|main|article|section|table|[ou]l|pre|script|style|title)\b")
_OPEN_TAG = re.compile(rb"<[a-z/!][^<>]*+\Z")


def is_cut_data(body: bytes) -> bool:
    """Whether it is JSON, JSON Lines or XML that stops before its end."""
    text = _trimmed(body)
    if _JSON.match(text):
        fault = _json_fault(text)
        if "after document" in fault:  # JSON Lines
            fault = _json_fault(text.rpartition(b"\n")[2])
        return "unexpected end of data" in fault
    root = _XML_ROOT.match(text[:_PROLOGUE_BYTES])
    if not root or root[1].lower() == b"html":
        return False
    return not re.search(rb"</%s\s*+>" % re.escape(root[1]), text)


def is_cut_document(body: bytes) -> bool:
    """As `is_cut_data`, and for HTML too.

    Sloppy pages look the same, so ask only about a body whose end HTTP did not mark.
    """
    if not _HTML_START.search(body, 0, _PROLOGUE_BYTES) or _JSON.match(_trimmed(body)):
        return is_cut_data(body)
    if _HTML_END.search(body):
        return False
    html = body.lower()
    slashes = _CONTAINER.findall(html)
    return slashes.count(b"") > slashes.count(b"/") or bool(_OPEN_TAG.search(html))


def has_proper_end(body: bytes) -> bool:
    """Whether it is HTML, JSON or XML that is there to its last tag or bracket."""
    text = _trimmed(body)
    if _JSON.match(text):
        return not _json_fault(text)
    root = _XML_ROOT.match(text[:_PROLOGUE_BYTES])
    return b"</%s>" % (root[1].lower() if root else b"html") in text[-_TAIL_BYTES:].lower()


def _trimmed(body: bytes) -> bytes:
    start = _START.match(body)
    return body[start.end() if start else 0 :].rstrip()


def _json_fault(text: bytes) -> str:
    try:
        orjson.loads(text.decode(errors="replace"))  # a cut may split a character
    except orjson.JSONDecodeError as error:
        # A cut inside a word or a number has a message of its own.
        in_last_word = re.fullmatch(r"[\w.+\\-]{0,30}", error.doc[error.pos :])
        is_cut = in_last_word and "after document" not in error.msg
        return "unexpected end of data" if is_cut else error.msg
    return ""
