"""Walls known by their vendor's headers or markup, as listed in signatures.toml."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import islice

from turbohtml import Document

from batchscraper.extract.verdict.finding import Finding, quoted

DATA = files("batchscraper.extract.verdict")

_CARRIERS = "html, base, meta, script, iframe, form, input, img, div[id], [data-sitekey]"
_MAX_CARRIERS = 200
_MAX_SCRIPT = 2500  # a wall's scripts give themselves away early; a site's bundle names anything
_MAX_VALUE = 200


@dataclass(frozen=True, slots=True)
class Signature:
    """The headers, markup and wording that identify one vendor's wall."""

    vendor: str
    kind: str
    headers: Mapping[str, str] = field(default_factory=dict)
    markup: Sequence[str] = ()
    sensors: Sequence[str] = ()
    says: Sequence[str] = ()


@cache
def signatures() -> list[Signature]:
    text = (DATA / "signatures.toml").read_text(encoding="utf-8")
    return [Signature(**entry) for entry in tomllib.loads(text)["signatures"]]


def by_headers(headers: Mapping[str, str]) -> Finding | None:
    for name, value, kind in _header_signatures():
        if name in headers and value in headers[name].lower():
            return Finding(kind, f"header {name}: {value}")
    return None


def by_markup(markup: str, *, bare: bool) -> Finding | None:
    for marker, signature in _markers(bare):
        if marker in markup:
            return Finding(signature.kind, f"markup of {signature.vendor}: {quoted(marker)}")
    return None


def markup_of(document: Document) -> str:
    """Attributes as name=value, and scripts. Text is left out: an article may quote a marker."""
    parts = []
    for element in islice(document.select(_CARRIERS), _MAX_CARRIERS):
        parts += [f"{name}={str(value)[:_MAX_VALUE]}" for name, value in element.attrs.items()]
        if element.tag == "script" and "json" not in (element.attr("type") or ""):
            parts.append(element.text[:_MAX_SCRIPT])
    return " ".join(parts).lower()


@cache
def _header_signatures() -> list[tuple[str, str, str]]:
    return [(name, value, s.kind) for s in signatures() for name, value in s.headers.items()]


@cache
def _markers(bare: bool) -> list[tuple[str, Signature]]:
    return [
        (marker, s) for s in signatures() for marker in (*s.markup, *(s.sensors if bare else ()))
    ]
