"""Cleans up written Markdown: removes stray blank lines and needless escapes."""

import re

from batchscraper.extract.currency_signs import LEADING_SYMBOLS

_MARKERS = r"[ >]*(?:(?:[-*+]|\d+[.)]) [ >]*)*"
_FENCE = re.compile(rf"{_MARKERS}(`{{3,}})[^`]*")
_BARE_MARKER = re.compile(rf"{_MARKERS}(?:[-*+]|\d+\.)")
_IN_PLACE_OF_TAG = {"br": " ", "strong": "", "em": ""}  # the others strike text out
_EXCESS = re.compile(
    rf"""
    `(?P<ticks>`*+).+?(?<!`)`(?P=ticks)(?!`)            # code, which stays as it is
  | \$(?<![\w\\]\$)[^\s$<](?:[^$<]|<\ ){{0,4000}}+(?<!\s)\$(?!\w)  # and so does TeX
    # One emphasis that Markdown cannot place makes the writer use tags for all.
  | <(?<![^\s(]<)(?P<stress>strong|em)>(?P<stressed>[^\s<*`\\][^<*`\\]*+)(?<!\s)</(?P=stress)>
        (?![^\s.,:;!?)])
  | <(?P<tag>/?(?:strong|em|del|s|strike|br)>)                 # markup that Markdown cannot place
  | \\(?:
        (?P<plain>
            (?<=[^\W_]\\)_(?=[^\W_])                    # snake_case
          | (?<=\S\ \\)\*(?=\ )                         # a * b
          | (?<=[\s(]\\)~(?=[\w{LEADING_SYMBOLS}])      # ~5 km
          | [-+.\#](?=[\w{LEADING_SYMBOLS}])            # -20%, +1, 4.5, #1 at a line's start
          | <(?=\d)                                     # <20 kg
        )
      | \[(?P<bracketed>[^][\\`<]{{1,80}})\\\](?![(:\[])  # [1]
      | .
    )
    """,
    re.VERBOSE,
)


def clean_up(markdown: str) -> str:
    """The same Markdown with single blank lines and fewer escapes. Code is left as it is."""
    lines: list[str] = []
    fence = ""  # the backticks that opened the code block we are in
    blank: str | None = None  # the blank line that is due, which in a quote is ">"
    marker = ""  # a list marker that still waits for its item
    for line in markdown.split("\n"):
        if fence:
            lines.append(line)
            fence = "" if line.lstrip(" >") == fence else fence
        elif not line:
            blank = ""
        elif (text := line.strip(" >")) in ("", "\\"):  # or one of several line breaks in a row
            quote = line.rstrip(" \\")
            blank = quote if blank is None else min(blank, quote, key=len)
        elif text == "---" and (not lines or lines[-1] == line):
            continue
        elif text[-1] in "-*+." and _BARE_MARKER.fullmatch(line.rstrip()):
            marker = line.rstrip() + " "
        else:
            if blank is not None and lines:
                lines[-1:] = lines[-1].rstrip(), blank
            line, fence = _text_line(line, text, marker)
            lines.append(line)
            blank, marker = None, ""
    return "\n".join(lines).removesuffix("\n\n---").rstrip()


def _text_line(line: str, text: str, marker: str) -> tuple[str, str]:
    """A line cleaned up and joined to its list marker, and the code fence that it opens, if any."""
    fence = ""
    if marker and not line[: len(marker)].strip(" >"):
        line = marker + line[len(marker) :]
    if "```" in line and (opening := _FENCE.fullmatch(line)):
        fence = opening[1]
    elif "\\" in line or "<" in line:
        line = _unescape(line)
    if text.startswith("* "):  # the writer's way to separate two lists that touch
        line = line.replace("*", "-", 1)
    return line, fence


def _unescape(line: str) -> str:
    line = _EXCESS.sub(_without_excess, line)
    for sign in "*~":
        # Alone, as a footnote's mark or in a range, it can open no emphasis.
        if line.count(sign) == 1 and "`" not in line and not re.match(rf"{_MARKERS}\\", line):
            line = re.sub(rf"(?<!\\)\\([{sign}])", r"\1", line)
    return line


def _without_excess(match: re.Match[str]) -> str:
    if match["stress"]:
        mark = "**" if match["stress"] == "strong" else "*"
        return f"{mark}{match['stressed']}{mark}"
    if match["tag"]:
        return _IN_PLACE_OF_TAG.get(match["tag"].strip("/>"), "~~")
    return match["plain"] or (f"[{match['bracketed']}]" if match["bracketed"] else match[0])
