"""The words in elements' tags, classes, ids and roles, and the page roles that they suggest."""

import re
from functools import cache
from itertools import compress

import numpy as np

from batchscraper.extract.content import words
from batchscraper.extract.content.folds import Folds
from batchscraper.extract.dom.outline import Array, Outline
from batchscraper.extract.dom.tags import HEADING_TAGS

_LONGEST_NAME = 200
# It starts with one plain character, which the search skips to.
_PROFILE = re.compile(
    r"/(?:u|users?|members?|memberlist|profiles?|people)[/.?](?!log_?[io]|regist|sign)"
)
# The id of a heading or section repeats its title, which may well be "Cookies" or "Sharing".
_TITLED = frozenset([*HEADING_TAGS, "section"])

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
    "author": "author creator poster",
    "member": "<profile username bigusername nickname hnuser",
    "crumbs": "breadcrumb breadcrumbs pagination pager toc tags",
    "filter": "filter filters facet facets sort",
    "card": "card tile teaser excerpt",
    "product": "product products price",
    "prose": "entry prose markdown rte rich richtext wysiwyg description cooked",
    "post": "post message thread topic",
    "folded": "<details accordion faq faqs tabpanel collapse",
    "slider": "carousel slider swiper slick slide",
    "note": "callout admonition note warning caution tip hint important footnote endnotes",
    "formula": "<math katex mathjax equation",
    "closed": "<closed",
    "name": "name user",
}
ROLE_ROW = {role: row for row, role in enumerate(ROLES)}


@cache
def role_bits(*roles: str) -> int:
    return sum(1 << ROLE_ROW[role] for role in roles)


def _role_table() -> tuple[words.Vocabulary, Array]:
    keys = [words.keys_of(role.split()) for role in ROLES.values()]
    known = np.concatenate([words.keys_of([""]), *keys])
    vocabulary, bits = words.Vocabulary(known), np.zeros(len(known), np.int64)
    for bit, role in enumerate(keys):
        bits[vocabulary.look_up(role)] |= 1 << bit
    return vocabulary, bits


_ROLE_WORDS, _ROLE_BITS = _role_table()


class Names:
    """The names of the elements with text. Each has two: its shape (tag and classes) and the rest.

    Pages repeat their shapes, so each is split into words only once. Name 0 has no words.
    """

    def __init__(self, outline: Outline, folds: Folds) -> None:
        has_text = outline.piece_count > 0
        has_text[0] = False  # the body's classes describe the page, not a part of it
        is_used = np.bincount(outline.shape[has_text], minlength=len(outline.shapes)) > 0
        shapes = compress(outline.shapes, is_used.tobytes())
        names = ["", *[f"<{tag} {classes[:_LONGEST_NAME]}" for tag, classes in shapes]]
        self.shape = is_used.cumsum()[outline.shape] * has_text
        self.shape_count = len(names)

        others = _other_names(outline, folds)
        named = np.fromiter(others, np.intp, len(others))
        named = named[has_text[named]]
        self.rest = np.zeros(len(has_text), np.intp)
        self.rest[named] = np.arange(len(named)) + len(names)
        names += map(others.__getitem__, named.tolist())
        names.append(outline.shapes[0][1][: 5 * _LONGEST_NAME])

        self.count = len(names)
        self.words, self.word_name = words.split(names)
        self.word_share = words.shares(self.word_name)
        # For each element, a bit for each of the ROLES that its own names give it.
        roles = np.zeros(self.count, np.int64)
        np.bitwise_or.at(roles, self.word_name, _ROLE_BITS[_ROLE_WORDS.look_up(self.words)])
        self.roles = roles[self.shape] | roles[self.rest]

    def having(self, *roles: str) -> Array:
        """Whether each element's own names give it any of these roles."""
        return np.asarray(self.roles & role_bits(*roles) != 0)


def _other_names(outline: Outline, folds: Folds) -> dict[int, str]:
    """By element: its id, role and property, and whether it is hidden or links to a member."""
    body, number = outline.elements[0], outline.number
    ids, tags = outline.ids, outline.tags
    names = {at: name[:_LONGEST_NAME] for at, name in ids.items() if tags[at] not in _TITLED}
    roles, properties = outline.roles, outline.attribute("itemprop")
    for at in sorted(roles.keys() | properties.keys()):
        name = f"{ids.get(at, '')} {roles.get(at, '')} {properties.get(at, '')}"
        names[at] = name[:_LONGEST_NAME]
    marks = {
        "<hidden": folds.concealed,
        "<closed": folds.folded,
        "<unseen": [number[element] for element in body.select("[aria-hidden=true]")],
        "<profile": _profile_links(outline.hrefs),
    }
    for word, marked in marks.items():
        for at in marked:
            names[at] = f"{word} {names.get(at, '')}"
    return names


def _profile_links(hrefs: dict[int, str]) -> list[int]:
    def has_profile(href: str) -> bool:
        return bool(_PROFILE.search(f"/{href}")) or "=profile" in href

    # Most pages have none, which one search tells.
    if not has_profile(" /".join(hrefs.values())):
        return []
    return [at for at, href in hrefs.items() if has_profile(href)]
