"""What a URL says of its page: its kind, its id and the words of its slug."""

import re
from enum import Enum, auto
from functools import cached_property

from batchscraper.extract.identity import vocabulary
from batchscraper.extract.identity.words import fold, keywords
from batchscraper.extract.verdict.addresses import Address, is_locale

CATEGORY_WORDS = 4  # at most, in a category's slug
_MAX_SEGMENT = 200
_SEPARATORS = re.compile(r"[-_+.,~\s]+")
_EXTENSION = re.compile(r"(?<=\d)\.[a-z]{1,4}$")
_YEAR = re.compile(r"(?:19|20)\d\d")
_VERSION = re.compile(r"v\d+(?:\.\w+)*|\d+(?:\.[\dx]+)+")
_DATE = re.compile(r"/(?:19|20)\d\d[/-]\d\d?\b")
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
# 4411, p4411 or b07fw264wl, but not 1700ml.
_ID = re.compile(r"[a-z]{0,3}\d{4,}|(?=(?:[a-z]*\d){3})(?!\d+[a-z]{1,4}$)[a-z\d]{8,}")
_LEADING_ID = re.compile(r"\d{2,}")
_CODE = re.compile(r"[a-z]{0,3}[-_]?\d+|(?=.*\d[a-z])(?=.*[a-z]\d)[a-z\d]+")
_HEADLINE_WORDS = 3
_LONG_SLUG_HYPHENS = 4
# A digit or a capital inside it, or no vowel.
_SHORT_CODE = re.compile(r"(?a)(?=.{,12}$)(?:\w*(?:\d[A-Za-z]|\w[A-Z])\w*|[^aeiouy\W]+)")


class Kind(Enum):
    """The kind of page that an address names."""

    PRODUCT = auto()
    ARTICLE = auto()  # or any other single thing, such as a job
    SLUG = auto()  # only a long slug, as a headline has, but also a category or a project
    GROUP = auto()
    SEARCH = auto()
    UNKNOWN = auto()


SINGLE = (Kind.PRODUCT, Kind.ARTICLE, Kind.SLUG)


class UrlName:
    """The parts of a URL that identify a page: all but its locale, version and choice of view."""

    def __init__(self, url: str) -> None:
        self.address = address = Address(url)
        self._url = url
        self.has_anchor = bool(url.partition("#")[2])
        segments = [fold(s[:_MAX_SEGMENT]) for s in address.segments if "=" not in s]
        segments[-1:] = [_EXTENSION.sub("", segment) for segment in segments[-1:]]
        self._first_segments = segments[:2]
        while segments and is_locale(segments[0]):
            del segments[0]
        segments = [segment for segment in segments if not _VERSION.fullmatch(segment)]
        if segments[-2:-1] == ["page"] and segments[-1] == "1":
            del segments[-2:]
        while segments and _joined(segments[-1]) in vocabulary.VIEW:
            segments.pop()
        self.segments = segments
        self._query = {_joined(key): fold(value[:_MAX_SEGMENT]) for key, value in address.query}
        is_thread = "thread" in address.path or "topic" in address.path
        self._chosen = [
            value
            for key, value in self._query.items()
            if value and (vocabulary.ID_PARAMETER.fullmatch(key) or (is_thread and key == "t"))
        ]

    @property
    def languages(self) -> set[str]:
        """Those that it names, but for English, which often goes without saying."""
        locales = (s for s in self._first_segments if is_locale(s) and s not in vocabulary.VIEW)
        return {locale[:2] for locale in locales} - vocabulary.ENGLISH

    @property
    def is_home(self) -> bool:
        return not self.segments and not self._chosen

    @property
    def place(self) -> tuple[list[str], list[str]]:
        """What two addresses share if they differ only in host, locale, version or view."""
        return self.segments, self._chosen

    @cached_property
    def _own(self) -> list[str]:
        """The parts that name this page and not its section: a slug, an id, or one of each."""
        named = [s for s in self.segments[-3:] if s not in vocabulary.PRODUCT] or self.segments
        own = named[-1:]
        if len(named) > 1:
            before, last = named[-2:]
            is_slug = bool(_SEPARATORS.search(before)) and _joined(before) not in vocabulary.GROUP
            is_id = _CODE.fullmatch(before) and not _DATE.search(self.address.path)
            if is_id or (is_slug and _CODE.fullmatch(last)):
                own = [before, last]
        if not self._chosen:
            return own
        is_script = not own or own[-1] in _MARKERS or len(keywords(own[-1])) < 2
        return self._chosen if is_script else own

    @cached_property
    def ids(self) -> list[str]:
        return [found for part in self._own for found in _ids_in(part)]

    @cached_property
    def tokens(self) -> list[str]:
        """Its slug, split, without the ids."""
        text = " ".join(self._own)
        if text.startswith("copy-of-"):  # a shop's duplicate of another product's page
            return []
        if _CODE.fullmatch(text):  # the slug may stand further up: /SLUG/articleshow/4411
            slugs = (s for s in self.segments[-3:] if s.count("-") >= _LONG_SLUG_HYPHENS)
            text = next(slugs, text)
        tokens = _SEPARATORS.split(_UUID.sub("", text))
        return [token for token in tokens if token not in self.ids]

    @cached_property
    def words(self) -> list[str]:
        """The words and small numbers of its slug."""
        words = keywords(" ".join(self.tokens)) if self.tokens else []
        return words if not all(map(str.isdigit, words)) else []

    @cached_property
    def key(self) -> str:
        """What the aliases of one page have in common, such as its paths under two categories."""
        return "/".join([*self._own, *(v for v in self._chosen if v not in self._own)])

    @cached_property
    def shape(self) -> tuple[str, ...]:
        """What the addresses of a site's pages of one kind have in common."""
        markers = [segment for segment in self.segments if segment in _MARKERS]
        lengths = [str(len(found) // 3) for found in self.ids[:1]]
        return (self.address.host, str(bool(self._chosen)), *markers, *lengths)

    @property
    def is_section(self) -> bool:
        return any(_joined(segment) in vocabulary.SECTION for segment in self.segments[-1:])

    @property
    def is_pointer(self) -> bool:
        ends = [*self.segments[:1], *self.segments[-1:]]
        return any(_joined(segment) in vocabulary.POINTER for segment in ends)

    @property
    def is_code(self) -> bool:
        """Whether it ends in letters that are no word, as a short link does: /x9Tq."""
        written = self._url.partition("?")[0].rstrip("/").rpartition("/")[2]
        return len(self.tokens) == 1 and bool(_SHORT_CODE.fullmatch(written))

    @property
    def is_reference(self) -> bool:
        return any(_joined(segment) in vocabulary.REFERENCE for segment in self.segments[:2])

    @cached_property
    def kind(self) -> Kind:
        parts = [_joined(segment) for segment in self.segments]
        searched = any(self._query.get(key) for key in vocabulary.SEARCH_PARAMETERS)
        if vocabulary.SEARCH.intersection(parts[:1] + parts[-1:]) or (searched and len(parts) < 2):
            return Kind.SEARCH
        if self._chosen:
            keys = {re.sub(r"^id|id$", "", key) for key in self._query} - {"p"}
            return Kind.PRODUCT if vocabulary.PRODUCT & {*keys, *parts[-1:]} else Kind.ARTICLE
        if self.is_section:
            return Kind.GROUP
        if self.is_reference:
            return Kind.UNKNOWN
        for part in reversed(parts[:-1]):  # the nearest decides: /collections/pans/products/wok
            if part in vocabulary.PRODUCT:
                return Kind.PRODUCT
            if part in vocabulary.GROUP and len(self.words) <= _HEADLINE_WORDS + 1:
                return Kind.GROUP
            if part in vocabulary.ARTICLE and (self.ids or len(self.words) > 1):
                return Kind.ARTICLE
        is_dated = _DATE.search(self.address.path) and self.words
        has_id = self.ids and (len(self.words) > 1 or len(parts) > 1)
        if is_dated or has_id:
            return Kind.ARTICLE
        return Kind.SLUG if len(self.words) >= _HEADLINE_WORDS else Kind.UNKNOWN


_MARKERS = vocabulary.PRODUCT | vocabulary.ARTICLE | vocabulary.GROUP


def _joined(segment: str) -> str:
    return segment if segment.isalnum() else _SEPARATORS.sub("", segment)


def _ids_in(part: str) -> list[str]:
    """An id is a whole segment, or stands at either end of a slug."""
    if uuid := _UUID.search(part):
        return [uuid[0]]
    tokens = _SEPARATORS.split(part)
    if len(tokens) == 1:
        return tokens if _CODE.fullmatch(part) or _ID.fullmatch(part) else []
    first, last = tokens[0], tokens[-1]
    found = [last] if _ID.fullmatch(last) else []
    if _ID.fullmatch(first) or (_LEADING_ID.fullmatch(first) and len(first) > 2):
        found.append(first)
    return [each for each in found if not _YEAR.fullmatch(each)]
