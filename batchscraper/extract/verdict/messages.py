"""Error messages sent as plain text, JSON or XML under a status that claims success."""

import json
import re
from html import escape
from typing import Any

from batchscraper.extract.dom import Dom
from batchscraper.extract.page import Page
from batchscraper.extract.verdict.addresses import Route
from batchscraper.extract.verdict.classifier import Model
from batchscraper.extract.verdict.evidence import evidence_of
from batchscraper.extract.verdict.finding import STATUS_KINDS, Finding, quoted
from batchscraper.extract.verdict.pages import thin_page

_MAX_TEXT = 600
_MAX_STRUCTURED = 2000
_XML_ERROR = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?<(?:\w+:)?(?:error(?:s|response)?|fault)[\s>]", re.IGNORECASE
)
_ROBOTS = re.compile(r"^(?:dis)?allow:", re.IGNORECASE | re.MULTILINE)
_TAG = re.compile(r"<[^<>]*>")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# The keys that an error's envelope is made of, without their underscores.
_ENVELOPE = re.compile(
    r"(?:err(?:or)?s?|status|http|ret)?(?:code|message|msg|description|text|status|type|no)?"
    r"|details?|title|reason|success|ok|timestamp|path|instance|(?:request|trace)id|retryafter"
    r"|documentationurl"
)


def error_message(page: Page, model: Model) -> Finding | None:
    kind, source = page.kind, page.source
    if len(source) > _MAX_STRUCTURED:
        return None
    if kind == "json":
        return _json_error(page, model)
    if kind == "xml" and _XML_ERROR.match(source):
        notice = _notice(_TAG.split(_CAMEL_HUMP.sub(" ", source)), page, model)
        return notice or Finding("http_error", "an XML error document")
    if kind in ("text", "markdown") and len(source) <= _MAX_TEXT and not _ROBOTS.search(source):
        return _notice(source.splitlines(), page, model)
    return None


def _json_error(page: Page, model: Model) -> Finding | None:
    source = page.source
    try:
        value = json.loads(source)
    except (ValueError, RecursionError):
        return _notice(source.splitlines(), page, model)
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
    notice = _notice([_CAMEL_HUMP.sub(" ", leaf) for leaf in leaves], page, model)
    if notice and not (notice.kind == "server_error" and (code or failed)):
        return notice._replace(evidence=evidence)
    if code and (failed or fields.keys() - {"title", "type", "code", "description"}):
        return Finding(STATUS_KINDS.get(code, "http_error"), evidence)
    return Finding("http_error", evidence) if failed else None


def _leaves(value: Any, depth: int = 4) -> list[str]:
    if not isinstance(value, dict | list):
        return [str(value)]
    items = value.values() if isinstance(value, dict) else value
    return [leaf for item in items if depth for leaf in _leaves(item, depth - 1)]


def _notice(lines: list[str], page: Page, model: Model) -> Finding | None:
    """What the model makes of the lines, set as the paragraphs of a page."""
    tagged = (("h1" if line.startswith("#") else "p", line.strip("# \t")) for line in lines)
    dom = Dom("".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in tagged))
    if not (thin := thin_page(page, dom, _MAX_STRUCTURED)):
        return None
    notice = model.notice_in(evidence_of(thin, dom, Route(page.capture), ""))
    notice = thin.vendor_wording(anywhere=bool(notice)) or notice
    return notice if notice and notice.outspoken and notice.kind != "needs_browser" else None
