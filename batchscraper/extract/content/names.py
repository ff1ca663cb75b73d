"""The words that authors give their elements: tags, classes, ids and roles."""

import re
from itertools import repeat
from operator import methodcaller

import numpy as np

from batchscraper.extract.content.outline import Array, Outline, flags

_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}|<\w+|\0")
_NAME_LENGTH = 200
_HIDDEN = '[hidden], [style*="display:none"], [style*="display: none"]'

# What an element is to the page, as told by any of these words in its name or an ancestor's.
ROLES = {
    "link": "<a",
    "main": "<main main",
    "article": "<article",
    "nav": "<nav nav navbar navigation menu submenu megamenu dropdown",
    "header": "<header banner masthead topbar",
    "footer": "<footer footer contentinfo copyright",
    "aside": "<aside sidebar complementary rail",
    "form": "<form <label newsletter subscribe signup login",
    "button": "<button btn button cta",
    "list": "<li <dl",
    "table": "<table",
    "code": "<pre <code",
    "quote": "<blockquote quote testimonial testimonials",
    "figure": "<figure <figcaption caption",
    "noscript": "<noscript",
    "hidden": "<hidden",
    "unseen": "<unseen sr visually visuallyhidden screenreader skip",
    "dialog": "<dialog dialog modal popup drawer cookie cookies consent onetrust gdpr tooltip",
    "comment": "comment comments reply respond disqus",
    "review": "review reviews rating",
    "related": "related recommended recommendations similar popular recent trending upsell latest",
    "share": "share sharing social",
    "byline": "<time author byline meta date bio signature",
    "crumbs": "breadcrumb breadcrumbs pagination pager toc tags",
    "filter": "filter filters facet facets sort",
    "card": "card tile teaser excerpt",
    "product": "product products price",
    "prose": "entry prose markdown rte rich richtext wysiwyg description cooked",
    "post": "post message thread topic",
    "folded": "<details accordion faq faqs tabpanel collapse",
    "slider": "carousel slider swiper slick slide",
}
_ROLE_BITS = {word: 1 << i for i, words in enumerate(ROLES.values()) for word in words.split()}


class Names:
    """Pages repeat themselves, so each distinct name is split into words only once."""

    def __init__(self, outline: Outline) -> None:
        body = outline.elements[0]
        holds_text = outline.below(np.bincount(outline.piece_parent, minlength=len(outline.own)))
        numbers = np.flatnonzero(holds_text).tolist()
        elements = map(outline.elements.__getitem__, numbers)
        classes = list(map(methodcaller("attr", "class", ""), elements))
        shapes = list(zip(map(outline.tags.__getitem__, numbers), classes, strict=True))
        extras: dict[int, str] = {}
        for element in body.select("[id], [role], [itemprop], [data-testid]"):
            attr = element.attr
            extras[outline.number[element]] = (
                f"{attr('id', '')} {attr('role', '')} {attr('itemprop', '')} "
                f"{attr('data-testid', '')}"
            )
        for selector, word in ((_HIDDEN, "<hidden "), ("[aria-hidden=true]", "<unseen ")):
            for number in map(outline.number.__getitem__, body.select(selector)):
                extras[number] = word + extras.get(number, "")
        keys = list(zip(shapes, map(extras.get, numbers, repeat("")), strict=True))

        distinct = {key: number for number, key in enumerate(dict.fromkeys(keys), 1)}
        self.count = len(distinct) + 1  # name 0 is for elements without text, and has no words
        self.of_element = np.zeros(len(outline.own), np.intp)
        self.of_element[numbers] = np.fromiter(map(distinct.__getitem__, keys), np.intp, len(keys))
        # Elements of one shape have the same tag and classes.
        shape_numbers: dict[object, int] = {}
        shape = [shape_numbers.setdefault(key[0], number) for key, number in distinct.items()]
        self.shape = np.array([0, *shape])[self.of_element]

        names = "".join(
            [
                f"\0<{tag} {extra[:_NAME_LENGTH]} {(name or '')[:_NAME_LENGTH]}"
                for (tag, name), extra in distinct
            ]
        )
        self.words = " ".join(_WORD.findall(names)).lower().split(" ")
        self.word_name = flags(map("\0".__eq__, self.words)).cumsum()
        # A name of many words, as utility classes make, says no more than a short one.
        self.word_share = np.bincount(self.word_name)[self.word_name] ** -0.5

    def roles(self) -> Array:
        """For each element, a bit for each of the ROLES that its own name gives it."""
        bits = np.fromiter(map(_ROLE_BITS.get, self.words, repeat(0)), np.uint32, len(self.words))
        roles = np.zeros(self.count, np.uint32)
        np.bitwise_or.at(roles, self.word_name, bits)
        roles[self.of_element[0]] = 0  # the body's classes describe the page, not a part of it
        return np.asarray(roles[self.of_element])
