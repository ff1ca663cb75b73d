"""Superscripts and subscripts. The converters drop their formatting, so 10⁶ would read 106."""

import re

_PLAIN = "0123456789+-−=()"
_RAISED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_ORDINALS = frozenset({"st", "nd", "rd", "th", "er", "re", "e", "ème", "o", "a"})

_TEXT = rb"(?P<text>[^<>]{1,200}+)(?=<)"
_TO_RUN_TEXT = rb"(?:[^<]++|<(?!/[wa]:[rp]>|[wa]:[rt][ >])){0,60}?<[wa]:t(?: [^<>]*+)?>"
_IN_MARKUP = {
    b"vertAlign": rb'<w:vertAlign w:val="(?:superscript|(?P<low>subscript))"' + _TO_RUN_TEXT,
    b"baseline=": rb'<a:rPr [^<>]*?baseline="(?P<low>-)?[1-9]' + _TO_RUN_TEXT,
    b"<vertAlign": rb'<vertAlign val="(?:superscript|(?P<low>subscript))"/>'
    rb"(?:<(?!/r>|t[ >])[^<>]*+>){0,20}<t(?: [^<>]*+)?>",
    b"<su": rb"<su(?:p|(?P<low>b))(?: [^<>]*+)?>",
}
_ODF_STYLE = re.compile(
    rb'<style:style [^<>]*?style:name="([^"]++)"[^<>]*+>\s*+<style:text-properties [^<>]*?'
    rb'style:text-position="(super|[1-9]|sub|-)'
)
_ODF_SPAN = re.compile(rb'<text:span text:style-name="(?P<style>[^"]++)">' + _TEXT)
_RTF = re.compile(
    rb"(?<!\\)\\(?:super|(?P<low>sub))(?![a-z])(?:\s*+\\[a-z]++-?\d*+){0,20}+\s*+"
    rb"(?P<text>[ -\[\]-z]{1,200}+)"
)


def script(text: str, is_low: bool) -> str:
    """The text in raised or lowered characters, or else after a caret or an underscore."""
    core = text.strip()
    if not any(map(str.isalnum, core)) or (core in _ORDINALS and not is_low):
        return text.translate(_LOWERED if is_low else _RAISED)
    if not core.strip(_PLAIN):
        return text.replace(core, core.translate(_LOWERED if is_low else _RAISED))
    sign = "_" if is_low else "^"
    return text.replace(core, sign + (core if len(core) == 1 else f"({core})"))


def with_scripts(part: bytes) -> bytes:
    """One XML part of a Word, PowerPoint, Excel, OpenDocument or EPUB file, rewritten."""
    for marker, pattern in _IN_MARKUP.items():
        if marker in part:
            part = re.sub(pattern + _TEXT, lambda run: _rewritten(run, bool(run["low"])), part)
    if b"style:text-position" not in part:
        return part
    is_low = {name: position in (b"sub", b"-") for name, position in _ODF_STYLE.findall(part)}
    return _ODF_SPAN.sub(
        lambda span: (
            _rewritten(span, is_low[span["style"]]) if span["style"] in is_low else span[0]
        ),
        part,
    )


def with_rtf_scripts(body: bytes) -> bytes:
    def rewritten(run: re.Match[bytes]) -> bytes:
        text = script(run["text"].decode(), bool(run["low"]))
        escaped = "".join(c if c.isascii() else f"{{\\uc0\\u{ord(c)}}}" for c in text)
        return run[0].removesuffix(run["text"]) + escaped.encode()

    return _RTF.sub(rewritten, body)


def _rewritten(run: re.Match[bytes], is_low: bool) -> bytes:
    text = script(run["text"].decode(errors="surrogateescape"), is_low)
    return run[0].removesuffix(run["text"]) + text.encode(errors="surrogateescape")
