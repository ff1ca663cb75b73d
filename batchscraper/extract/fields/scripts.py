"""Whether rendering a page would fill in its missing fields.

Nearly every page has scripts, and a broken selector must not send a whole list to the browser,
so it takes a sign that the scripts are there for the missing field.
"""

import re

from turbohtml import Document, Element

from batchscraper.contracts.definition import Field
from batchscraper.contracts.selectors import split_css
from batchscraper.extract.page import Page

_SCRIPTS = 'script:not([type]), script[type=""], script[type*="javascript" i], script[type=module]'
_APP_ROOTS = "#root, #app, #__next, #__nuxt, app-root, [ng-app], [data-reactroot]"
_PLACEHOLDER = re.compile(
    r"[\W_]*|.*(?:\{\{.*\}\}|\$\{.*\}).*|\W*(?:loading|laden|lädt|chargement|cargando)\b.{0,30}"
    r"|\W*0(?:[.,]00)?\W*",
    re.IGNORECASE | re.DOTALL,
)
_NAME = re.compile(r"""(?:[.#]|@(?:id|class)\s*[=,]\s*["'])([\w-]{3,})""")
_WRITES_TO_PAGE = re.compile(
    r"innerHTML|textContent|innerText|insertAdjacent|append|document\.write|\.(?:html|text)\("
)


def needs_rendering(page: Page, missing: dict[str, Field]) -> bool:
    """Whether the page shows signs that its scripts fill in the missing fields."""
    document = page.document
    if not document or not (scripts := document.select(_SCRIPTS)):
        return False
    if any(not root.text.strip() for root in document.select(_APP_ROOTS)):
        return True
    # Only a short script is taken at its word: a bundle mentions everything.
    writers = [c for s in scripts if len(c := s.text) < 20_000 and _WRITES_TO_PAGE.search(c)]
    for name, field in missing.items():
        selectors = [*field.get("css", ()), *field.get("xpath", ())]
        places = _expected_elements(document, name, field)
        if places and all(_PLACEHOLDER.fullmatch(place.text.strip()[:200]) for place in places[:2]):
            return True
        if selectors:
            names = [found[-1] for selector in selectors if (found := _NAME.findall(selector))]
        else:
            names = [name] if name == "price" else []
        if not places and any(word in code for word in names for code in writers):
            return True
    return False


def _expected_elements(document: Document, name: str, field: Field) -> list[Element]:
    """The elements that ought to hold the field's text."""
    if "css" not in field and "xpath" not in field:
        word = re.sub(r"[^A-Za-z_-]", "", name) or "-"
        named = f'body :is([id*="{word}" i], [class*="{word}" i], [data-{word}])'
        return document.select("h1" if name == "title" else f"{named}:not(script, input, meta)")
    places = [
        e for text in field.get("css", ()) for e in document.select(split_css(text)[0] or "*")
    ]
    for expression in field.get("xpath", ()):
        result = document.xpath(expression.removesuffix("/text()"))
        places += [e for e in result if isinstance(e, Element)] if isinstance(result, list) else []
    return places
