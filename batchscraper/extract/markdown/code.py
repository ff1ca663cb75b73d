"""Code blocks keep their lines and their language, and lose what a highlighter added."""

import re
from itertools import islice

from turbohtml import Element, Text

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+)([\w+#.-]{1,20})"
)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text", "undefined", "auto"})
_PROSE = re.compile(r"(?=(?:\S+ ){15})[^\n{}=<>|\\_]+[.!?…”]")
_GUTTERS = ".linenos, .lineno, .gutter, .rouge-gutter"
_DECORATION = (
    "button, .linenos, .lineno, .line-number, .line-numbers-rows, .linenumber, .lnt, .ln, .gutter"
)


def tidy_code(body: Element) -> None:
    for block in list(body.iter_elements("pre")):
        if block.tag != "pre":
            continue
        for inner in list(block.iter_elements("pre")):
            inner.tag = "div"
        language = _language(block)
        block.remove(_DECORATION)
        if "\n" not in block.text.strip() and not block.select_one("br"):
            # The style sheet breaks these lines.
            for line in block.select("span.line, span.code-line, span.token-line")[:-1]:
                line.append(Text("\n"))
        if not block.text.strip() or _is_gutter(block):
            block.extract()
            continue
        if not language and not block.select_one("code") and _PROSE.fullmatch(block.text.strip()):
            block.tag = "p"  # some site builders offer <pre> as a paragraph style
            continue
        for code in block.select("code"):
            code.attrs.clear()
        block.attrs.clear()
        if language:
            block.attrs["class"] = f"language-{language}"


def _is_gutter(block: Element) -> bool:
    """Some highlighters put the line numbers in a block of their own, beside the code."""
    return block.closest(_GUTTERS) is not None and "".join(block.text.split()).isdecimal()


def _language(block: Element) -> str | None:
    for element in (block.select_one("code"), block, *islice(block.ancestors, 2)):
        if isinstance(element, Element):
            named = _LANGUAGE.search(element.attr("class") or "")
            name = named[1] if named else element.attr("data-language") or element.attr("data-lang")
            if name and re.fullmatch(r"[\w+#.-]{1,20}", name) and name not in _NO_LANGUAGE:
                return name.lower()
    return None
