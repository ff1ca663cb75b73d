"""Whether a page has a control that puts its product in the cart."""

import re

from turbohtml import Element

from batchscraper.extract.dom.hidden import is_hidden
from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.fields.availability import availability_in_text
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.product import vocabulary, weights
from batchscraper.extract.product.visible_text import VisibleText, once_per_text

_CONTROLS = (
    'button, input:is([type="submit" i], [type="button" i], [type="image" i]), [role="button"], '
    'a:is([class*="btn" i], [class*="button" i], [href*="cart" i], [href*="basket" i]), '
    'img:is([src*="cart" i], [src*="buy" i], [src*="basket" i]), '
    ':is(a, img):is([class*="cart" i], [class*="buy" i], [id*="cart" i], [id*="buy" i], [onclick])'
)
_DISABLED = ':is(a, button, input, fieldset)[disabled], [aria-disabled="true"]'
_LABELS = ("value", "aria-label", "alt", "title")
_CODE = ("class", "id", "name", "onclick", "href", "src", "data-button-action", "data-testid")
_NO_PURCHASE = re.compile("status|history|guide|track|again")


@once_per_text
def has_buy_button(visible: VisibleText, context: PageContext) -> bool:
    """Whether the page has an enabled, visible buy button for its main product."""
    for start, line in visible.lines:
        is_label = (
            len(line) < weights.BUY_LINE
            and start >= visible.heading_end
            and vocabulary.BUY.search(line.lower())
        )
        if is_label and not _is_disabled(visible.element_at(start), visible):
            return True
    return any(
        _adds_to_cart(control, visible)
        and not _is_disabled(control, visible)
        and not control.closest("nav, footer, template, noscript")
        and not any(map(is_hidden, visible.nearest_elements(control, weights.HIDING_LEVELS)))
        and not visible.related.contains(control)
        for control in context.select(_CONTROLS)[:600]
    )


def delay_on_button(visible: VisibleText) -> str | None:
    """PreOrder or BackOrder, if the first working buy button below the heading is labelled so."""
    for start, line in visible.lines:
        if start < visible.heading_end or len(line) >= weights.BUY_LINE:
            continue
        is_delayed = vocabulary.DELAYED_BUY.fullmatch(line.lower())
        if not (is_delayed or vocabulary.BUY.search(line.lower())):
            continue
        element = visible.element_at(start)
        if _is_disabled(element, visible):
            continue
        if not is_delayed:
            return None
        control = element.closest(_CONTROLS)
        if control and not visible.related.links_to_other_page(control):
            return availability_in_text(line)
    return None


def _adds_to_cart(control: Element, visible: VisibleText) -> bool:
    texts = (control.text[:400], *map(control.attr, _LABELS))
    labels = [squeeze(text).lower() for text in texts if text]
    if any(map(_says_buy, labels)):
        return True
    # Platforms name the control in English, whatever language its label is in.
    code = " ".join(filter(None, map(control.attr, _CODE)))[:600].lower()
    if not (vocabulary.BUY_NAME.search(code) or _submits_cart_form(control)):
        return False
    said = " ".join(labels)
    return not (
        vocabulary.NOT_BUYING.search(f"{code} {said}")
        or availability_in_text(said)
        or visible.related.links_to_other_page(control)
    )


def _says_buy(label: str) -> bool:
    if len(label) >= weights.BUY_LABEL:
        return False
    words = label.split()
    is_brief = len(words) <= weights.BUY_VERB_WORDS or (
        len(words) <= weights.BUY_VERB_WORDS_WITH_PRICE and bool(re.search(r"\d[.,]\d\d", label))
    )
    return bool(
        vocabulary.BUY.search(label)
        or (is_brief and vocabulary.BUY_VERB.search(label) and not _NO_PURCHASE.search(label))
    )


def _submits_cart_form(control: Element) -> bool:
    """A form's last submit button: the ones before it may choose a size or a quantity."""
    form = control.closest("form[action]")
    if not form or not vocabulary.BUY_NAME.search((form.attr("action") or "").lower()):
        return False
    submits = form.select('button:not([type="button" i]), input[type="submit" i]')
    return submits[-1:] == [control] and not form.select_one("button[disabled]")


def _is_disabled(element: Element, visible: VisibleText) -> bool:
    return bool(element.closest(_DISABLED)) or any(
        name.endswith("disabled") and ":" not in name  # not Tailwind's conditional styles
        for holder in visible.nearest_elements(element, weights.DESCRIBING_LEVELS)
        for name in (holder.attr("class") or "").split()
    )
