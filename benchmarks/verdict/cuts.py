"""Real pages cut down inside their own frame and scripts, to short pages and to shells.

Few short pages were captured, and nearly all of those have prose. These add the other sorts.
"""

from collections.abc import Iterator
from html import escape
from random import Random

from turbohtml import Element, Text, parse

from batchscraper.extract.page import Page
from batchscraper.extract.verdict.statements import ThinPage
from batchscraper.model.capture import Capture
from benchmarks.verdict.samples import bare_200

SHELLS = ("emptied", "loading")
_SLOT = "%%content%%"
_MOST_LEFT = 300  # characters of the old body that may stay outside the part that is cut


def cuts_of(page: Page, thin: ThinPage, seed: str, count: int) -> Iterator[tuple[str, Capture]]:
    """`count` of the page's cuts, each with its sort. None if its content is not in one part."""
    if not thin.heading or not (frame := _frame(page.source, thin.size)):
        return
    random = Random(seed)
    after = [line for line in thin.body if line.position > thin.lead[0].position]
    sentences = [escape(s.text) for s in after if 30 < s.size < 300 and not s.block.heading]
    if not sentences:
        return
    # Single words would be too short in scripts without spaces.
    labels = [" ".join(sentence.split()[:3])[:24] for sentence in (sentences * 12)[:12]]
    heading = f"<h1>{escape(thin.heading.text[:150])}</h1>"
    links = "".join(f"<li><a href='/a/{n}'>{label}</a></li>" for n, label in enumerate(labels))
    pictures = "".join(f"<img src='/a/{n}.jpg' alt='{label}'>" for n, label in enumerate(labels))
    form = "<form><label>{}<input name=a></label><label>{}<textarea></textarea></label></form>"
    bodies = {
        "heading and a sentence": f"{heading}<p>{sentences[0]}</p>",
        "three sentences": "".join(f"<p>{sentence}</p>" for sentence in sentences[:3]),
        "heading and links": f"{heading}<ul>{links}</ul>",
        "links": f"<ul>{links}</ul>",
        "gallery": heading + pictures,
        "form": heading + form.format(*labels),
        "emptied": "",
        "loading": f"{heading}<div>Loading…</div>",
    }
    for sort in random.sample(sorted(bodies), count):
        html = "<meta charset=utf-8>" + frame.replace(_SLOT, bodies[sort])
        yield sort, bare_200(page.capture.url, html.encode())


def _frame(source: str, size: int) -> str | None:
    """The page with a slot in place of all but the scripts of the part that holds its text."""
    document = parse(source)
    part = document.select_one("h1, h2")
    while part and len(_shown(part)) < size - min(_MOST_LEFT, size // 10):
        part = part.parent if isinstance(part.parent, Element) else None
    if not part or part.tag in ("html", "h1", "h2"):
        return None
    scripts = [script.extract() for script in part.select("script")]
    part.clear()
    part.extend([Text(_SLOT), *scripts])
    return document.html


def _shown(part: Element) -> str:
    return " ".join(part.to_text().split())
