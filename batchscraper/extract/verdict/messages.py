"""Error messages sent as plain text, JSON or XML under a status that claims success."""

import json
import re
from typing import Any

from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.verdict.finding import STATUS_KINDS, Finding, quoted
from batchscraper.extract.verdict.notices import notice_in
from batchscraper.extract.verdict.page_text import Block, PageText
from batchscraper.extract.verdict.statements import Speech
from batchscraper.extract.verdict.templates import Template
from batchscraper.extract.verdict.troubles import trouble_in

_MAX_TEXT = 600
_MAX_STRUCTURED = 2000
_XML_ERROR = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?<(?:\w+:)?(?:error(?:s|response)?|fault)[\s>]", re.IGNORECASE
)
_TAG = re.compile(r"<[^<>]*>")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# The keys that an error's envelope is made of, without their underscores.
_ENVELOPE = re.compile(
    r"(?:err(?:or)?s?|status|http|ret)?(?:code|message|msg|description|text|status|type|no)?"
    r"|details?|title|reason|success|ok|timestamp|path|instance|(?:request|trace)id|retryafter"
    r"|documentationurl"
)


def error_message(kind: str, source: str) -> Finding | None:
    if len(source) > _MAX_STRUCTURED:
        return None
    if kind == "json":
        return _json_error(source)
    if kind == "xml" and _XML_ERROR.match(source):
        return _notice(_TAG.split(source)) or Finding("http_error", "an XML error document")
    if kind in ("text", "markdown") and len(source) <= _MAX_TEXT:
        return _notice(source.splitlines())
    return None


def _json_error(source: str) -> Finding | None:
    try:
        value = json.loads(source)
    except (ValueError, RecursionError):
        return _notice(source.splitlines())
    if not isinstance(value, dict):
        return None
    fields = {re.sub("[-_]", "", key.lower()): item for key, item in value.items() if item}
    if "captcha-delivery.com" in str(fields.get("url")) and len(fields) == 1:
        return Finding("captcha", "the JSON points to a DataDome captcha")
    if not all(map(_ENVELOPE.fullmatch, fields)):
        return None  # it carries data
    leaves = _leaves(fields)
    code = next((int(leaf) for leaf in leaves if re.fullmatch("[45][0-9]{2}", leaf)), None)
    failed = (
        fields.keys() & {"error", "errors"}
        or value.get("success") is False
        or value.get("ok") is False
        or fields.get("status") in ("error", "fail", "failed")
    )
    evidence = f"the JSON says {quoted(source)}"
    notice = _notice([_CAMEL_HUMP.sub(" ", leaf) for leaf in leaves])
    if notice and not (notice.kind == "server_error" and (code or failed)):
        return Finding(notice.kind, evidence)
    if code and (failed or fields.keys() - {"title", "type", "code", "description"}):
        return Finding(STATUS_KINDS.get(code, "http_error"), evidence)
    return Finding("http_error", evidence) if failed else None


def _leaves(value: Any, depth: int = 4) -> list[str]:
    if not isinstance(value, dict | list):
        return [str(value)]
    items = value.values() if isinstance(value, dict) else value
    return [leaf for item in items if depth for leaf in _leaves(item, depth - 1)]


def _notice(lines: list[str]) -> Finding | None:
    blocks = [
        Block(line.strip("# \t"), Zone.BODY, heading=int(line.startswith("#")))
        for line in lines
        if line.strip("# \t\r\n")
    ]
    speech = Speech(PageText(blocks=blocks))
    return notice_in(speech, Template()) or trouble_in(speech)
