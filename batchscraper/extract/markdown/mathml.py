"""Converts MathML to TeX, so that a fraction or a root keeps its meaning."""

from turbohtml import Element

# By tag, its TeX with a place for each child.
_LAYOUTS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{base}^{{{1}}}",
    "msub": "{base}_{{{1}}}",
    "msubsup": "{base}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{base}_{{{1}}}^{{{2}}}",
}
_UNSEEN = ("annotation", "annotation-xml", "mphantom")
_TOKENS = str.maketrans(
    {sign: f"\\{sign}" for sign in "{}%#&$_"}
    | {"\\": r"\backslash ", "\u2061": " ", "\u2062": "", "\u2063": ",", "\u2064": "+"}
)


def to_tex(math: Element) -> str:
    """The TeX that the page gives for a <math> element, or else a translation of it."""
    source = math.select_one('annotation[encoding="application/x-tex"]')
    if given := (source.text if source else math.attr("alttext") or "").strip():
        return given
    tex: dict[Element, str] = {}
    for element in reversed(list(math.iter_elements(None, True))):
        parts = [tex.pop(child) for child in element if isinstance(child, Element)]
        tex[element] = _join(element, parts) if parts else _token(element)
    return tex[math]


def _token(element: Element) -> str:
    if element.tag in _UNSEEN:
        return ""
    text = element.text.strip().translate(_TOKENS)
    is_word = element.tag in ("mtext", "ms") or (element.tag == "mi" and len(text) > 1)
    return rf"\text{{{text}}}" if is_word and text else text


def _join(element: Element, parts: list[str]) -> str:
    tag, row = element.tag, " ".join(filter(None, parts))
    if tag == "mfrac" and element.attr("linethickness") in ("0", "0pt", "0px", "0em"):
        return "{" + r" \atop ".join(parts) + "}"
    if tag in _LAYOUTS:
        base = parts[0] if parts[0].isalnum() or len(parts[0]) == 1 else f"{{{parts[0]}}}"
        return _LAYOUTS[tag].format(*parts, "", "", base=base)
    if tag == "mmultiscripts":
        return _with_scripts(element, parts)
    if tag == "mfenced":
        opening, closing = element.attr("open", "("), element.attr("close", ")")
        return f"{opening}".translate(_TOKENS) + ", ".join(parts) + f"{closing}".translate(_TOKENS)
    if tag == "msqrt":
        return rf"\sqrt{{{row}}}"
    if tag == "mtable":
        return r"\begin{matrix} " + r" \\ ".join(parts) + r" \end{matrix}"
    if tag in ("mtr", "mlabeledtr"):
        return " & ".join(parts)
    return "" if tag in _UNSEEN else row


def _with_scripts(element: Element, parts: list[str]) -> str:
    """A base with pairs of scripts after it and, past <mprescripts>, before it."""
    tags = [child.tag for child in element if isinstance(child, Element)]
    split = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
    before, after = (
        "".join(f"{'_^'[at % 2]}{{{part}}}" for at, part in enumerate(scripts) if part)
        for scripts in (parts[split + 1 :], parts[1:split])
    )
    return f"{'{}' * bool(before)}{before}{parts[0]}{after}"
