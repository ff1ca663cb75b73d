"""Corrects the one charset label that turns a whole page into garbage."""

import re

from w3lib.encoding import http_content_type_encoding

_CHARSET = re.compile(r"charset\s*=[^;]*", re.IGNORECASE)


def without_false_utf16(content_type: str, body: bytes) -> str:
    """The Content-Type to decode by. Real UTF-16 has zero bytes in its tags and line ends."""
    is_utf16 = (http_content_type_encoding(content_type) or "").startswith("utf-16")
    return _CHARSET.sub("", content_type) if is_utf16 and b"\0" not in body else content_type
