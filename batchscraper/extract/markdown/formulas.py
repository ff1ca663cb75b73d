"""Turns every kind of formula into a <math> element that holds its TeX, to be written as it is."""

import re

from turbohtml import Element, Node, Text

from batchscraper.extract.markdown.mathml import to_tex

# These hold a formula a second time, drawn.
_WRAPPERS = ".katex, .mwe-math-element, mjx-container, .MathJax, .MathJax_CHTML, .MathJax_SVG"
_PICTURES = "img[alt]:is(.latex, .tex, .math, .equation_image, [class*=ql-img], .math > *)"
_HINT = re.compile(r"\\(?:[(\[]|begin)|\$\$|\$[^$\\^_]{0,200}+[\\^_]")
_SOURCE = re.compile(
    r"""
    \$\$(?P<display>(?=[^$]{0,200}[\\^_=])[^$]{1,4000}+)\$\$
  | \\\[(?P<bracketed>(?:[^\\]|\\[^][]|\\\\){1,4000}?)\\\]
  | \\\((?!\ ?[a-z]{2,}\ ?\\\))(?P<inline>(?:[^\\]|\\[^()]){1,1000}+)\\\)
  | (?P<environment>\\begin\{(?P<name>[a-z]{1,20}\*?)\}(?:(?!\\begin\{(?P=name)).){1,4000}?
        \\end\{(?P=name)\})
    # Prices and shell variables have dollar signs too, but none with a space or a word beside it.
  | \$(?<![\w$]\$)(?P<dollars>(?=[^$]{0,200}[\\^_])[^\s$][^$]{0,400}+)(?<!\s)\$(?![\w${])
    """,
    re.VERBOSE | re.DOTALL,
)


def tidy_formulas(body: Element) -> None:
    for math in list(body.iter_elements("math")):
        if (whole := math.closest(_WRAPPERS) or math).parent and whole != body:
            whole.replace_with(_formula(to_tex(math), math.attr("display") == "block"))
    for picture in body.select(_PICTURES):
        if tex := (picture.attr("alt") or "").strip("$ "):
            picture.replace_with(_formula(tex, is_display=False))
    text = body.text
    if ("$" in text or "\\" in text) and _HINT.search(text):
        texts = (node for node in body.descendants if type(node) is Text)
        for parent in {node.parent for node in texts if "$" in node.data or "\\" in node.data}:
            if isinstance(parent, Element) and not parent.closest("pre, code, kbd, tt, math"):
                _mark_sources(parent)


def write_formula(math: Element, _: str) -> str:
    """TeX goes out unescaped, so it must not be able to open a tag, a link or code."""
    return re.sub("<(?! )", "< ", math.text).replace("](", "] (").replace("`", "'")


def _formula(tex: str, is_display: bool) -> Element:
    # On one line, a comment would swallow the rest.
    tex = " ".join(re.sub(r"(?<![\\\d])%.*\n", " ", tex).split())
    fence = "$$" if is_display else "$"
    return Element("math", None, [Text(f"{fence}{tex}{fence}" if tex else "")])


def _mark_sources(parent: Element) -> None:
    """TeX that the page leaves to a script. Line breaks may stand within it."""
    runs: list[list[Node]] = [[]]
    for node in parent:
        if isinstance(node, Text) or (isinstance(node, Element) and node.tag == "br"):
            runs[-1].append(node)
        else:
            runs.append([])
    for run in runs:
        text = "".join(node.data if isinstance(node, Text) else "\0" for node in run)
        nodes: list[Node] = []
        done = 0
        for source in _SOURCE.finditer(text):
            kind = source.lastgroup or ""
            tex = source[kind].replace("\0", "\n")
            nodes += _lines(text[done : source.start()])
            nodes.append(_formula(tex, is_display=kind not in ("inline", "dollars")))
            done = source.end()
        if nodes:
            run[0].insert_before(*nodes, *_lines(text[done:]))
            for node in run:
                node.extract()


def _lines(text: str) -> list[Node]:
    return [Element("br") if part == "\0" else Text(part) for part in re.split("(\0)", text)]
