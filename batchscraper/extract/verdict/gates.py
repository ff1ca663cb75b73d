"""Pages with next to nothing of their own: one frame around another page, or a gate to click."""

import json
import re

from turbohtml import Element

from batchscraper.extract.page import Page
from batchscraper.model.outcomes import Outcome, failed
from batchscraper.model.reasons import Status

_RECONSIDERED = (None, "empty_content", "needs_browser", "consent_wall")
_MAX_WRAPPER_CHARACTERS = 100
_MAX_GATE_CHARACTERS = 400
_ACCEPTS = re.compile(
    r"(yes,? )?(i )?(accept|agree|consent)( all)?( (the )?(cookies|terms))?( (and|&) \w+)?"
    r"|allow all( cookies)?|(yes,? )?i(.m| am) (over |at least )?(18|21)\b.*"
    r"|(alle )?(akzeptieren|zustimmen)|einverstanden|(tout )?accepter|j.accepte"
    r"|acept(ar|o)( todo)?|accett[ao]( tutto)?|aceit(ar|o)|akkoord|(alles )?accepteren",
    re.IGNORECASE,
)
_PLAIN_NAME = re.compile(r"[A-Za-z][\w-]{0,60}", re.ASCII)
_NO_PAGE = re.compile(r"googletagmanager|doubleclick|captcha|youtube|vimeo|/embed/", re.IGNORECASE)


def reconsider(page: Page, outcome: Outcome) -> Outcome:
    """The verdict, unless the page is a gate or a wrapper. A long page costs nothing."""
    is_wall = outcome.reason == "consent_wall"
    is_short = len(page.markdown) <= _MAX_GATE_CHARACTERS
    if not page.dom or outcome.reason not in _RECONSIDERED or not (is_short or is_wall):
        return outcome
    body = page.dom.copy_body()
    characters = len(" ".join(body.text.split()))
    is_plain = page.capture.lane == "http"
    if is_plain and not is_wall and _has_page_in_frame(page, characters):
        return failed("needs_browser", "The content is in a frame; fetch it in the browser lane.")
    # A shell's banner is no gate, and neither is one beside a short page's own content.
    is_bare = characters <= _MAX_GATE_CHARACTERS and outcome.reason == "empty_content"
    if (is_wall or is_bare) and (selector := _accept_button(page)):
        actions = json.dumps([{"type": "click", "selector": selector}], ensure_ascii=False)
        detail = f"The site asks for consent first; if you give it, run with actions={actions}."
        return Outcome.of(Status.BLOCKED, "consent_wall", detail)
    return outcome


def _has_page_in_frame(page: Page, characters: int) -> bool:
    assert page.document
    return any(
        (source := frame.attr("src") or "")
        and not source.startswith(("about:", "javascript:"))
        and not _NO_PAGE.search(source)
        and (frame.tag == "frame" or characters <= _MAX_WRAPPER_CHARACTERS)
        and not {frame.attr("width"), frame.attr("height")} & {"0", "1"}
        and not frame.closest("noscript")
        for frame in page.document.iter_elements(("frame", "iframe"))
    )


def _accept_button(page: Page) -> str | None:
    assert page.document
    for button in page.document.iter_elements(("button", "a", "input")):
        label = " ".join((button.text or button.attr("value") or "").split())
        if len(label) <= 60 and _ACCEPTS.fullmatch(label.rstrip(".!")):
            return _selector(button, label)
    return None


def _selector(button: Element, label: str) -> str:
    if _PLAIN_NAME.fullmatch(name := button.attr("id") or ""):
        return f"#{name}"
    text = "'" + re.sub(r"['\\]", r"\\\g<0>", label) + "'"
    return f"input[value={text}]" if button.tag == "input" else f"{button.tag}:has-text({text})"
