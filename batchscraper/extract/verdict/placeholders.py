"""Shells in a full frame: the place of the content is empty or says "Loading".

Menus, teasers and notices around it can hold too much text for the page to count as thin.
"""

from batchscraper.extract.dom import Dom
from batchscraper.extract.dom.outline import Outline
from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.page import Page
from batchscraper.extract.verdict.finding import Finding, quoted
from batchscraper.extract.verdict.glance import prose_size
from batchscraper.extract.verdict.page_text import Block
from batchscraper.extract.verdict.shells import has_empty, has_scripts, is_waiting
from batchscraper.extract.verdict.statements import PRICE, Statement

_MAIN = "main, [role=main]"
_MOST_HEADINGS = 3

# In characters of text.
_LONGEST_NOTE = 40
_FRAME_PROSE = 1000  # a site's frame seldom has more


def placeholder_in(page: Page, dom: Dom) -> Finding | None:
    """Why the page lacks its content, if so. A rendered page is past helping by a browser."""
    outline, rendered = dom.outline, page.capture.lane != "http"
    kind = "empty_content" if rendered else "needs_browser"
    headings = [at for at in outline.with_tag("h1").tolist() if outline.piece_count[at]]
    for heading in headings[:_MOST_HEADINGS]:
        if note := _note_under(heading, outline, page):
            return Finding(kind, f"it says {quoted(note)} in place of its content")
    if headings or not _is_only_frame(page) or not (rendered or has_scripts(dom)):
        return None
    # An empty article may be the slot of an advertisement, which a browser leaves empty too.
    if has_empty(dom, _MAIN if rendered else f"{_MAIN}, article"):
        return Finding(kind, "the element that holds its content is empty")
    return None


def _note_under(heading: int, outline: Outline, page: Page) -> str | None:
    """The "Loading" that follows a heading, if the two have the content's element to themselves."""
    block = outline.last_block[heading]
    if block == len(outline):
        return None
    note = outline.strings[outline.first_piece[block]]
    if len(note) > _LONGEST_NOTE or not is_waiting(Statement(note, Block(note, Zone.BODY))):
        return None
    around = [int(outline.piece_parent[outline.first_piece[block]])]
    while around[-1]:
        around.append(int(outline.parent[around[-1]]))
    if not outline.hidden.isdisjoint(around):
        return None
    shared = [at for at in around if at < heading]
    content = next((at for at in shared if outline.tags[at] in ("main", "article")), None)
    holder = content or shared[0]
    if outline.piece_count[holder] > outline.piece_count[heading] + 1:
        return None
    return note if (content and outline.tags[content] == "main") or _is_only_frame(page) else None


def _is_only_frame(page: Page) -> bool:
    return prose_size(page.markdown) <= _FRAME_PROSE and not PRICE.search(page.markdown)
