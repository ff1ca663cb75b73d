"""Tells a page that has moved from one that was withdrawn, whose address now leads elsewhere."""

from batchscraper.contracts import restore_contract
from batchscraper.extract.identity.history import EarlierPage
from batchscraper.extract.identity.names import CATEGORY_WORDS, SINGLE, Kind, UrlName
from batchscraper.extract.identity.slugs import Slug
from batchscraper.extract.identity.subject import Subject
from batchscraper.extract.identity.words import HALF, Text
from batchscraper.extract.verdict.finding import Finding, quoted
from batchscraper.model.identity import Known, has_other_path
from batchscraper.model.outcomes import Outcome
from batchscraper.model.reading import ReadSpec

_SENTENCE_WORDS = 4  # a slug with this many is no name of a project
_LONG_ID, _UNIQUE_ID = 5, 8  # characters


def redirected_away(page: Subject, spec: ReadSpec) -> Outcome | None:
    """The failure of a page that a redirect put in the place of the listed one."""
    capture = page.page.capture
    if not has_other_path(capture.url, capture.final_url):
        return None
    wants_product = restore_contract(spec.contract).definition["parser"] == "product"
    evidence = _Redirect(page, spec.known, wants_product).evidence()
    if not evidence:
        return None
    where = page.name.address.shown
    return Finding("redirected_away", f"a redirect to {where}, {evidence}").outcome()


class _Redirect:
    """Looks for evidence that a redirect led to another page. Without any, the page has moved."""

    def __init__(self, page: Subject, known: Known | None, wants_product: bool) -> None:
        self._page = page
        self._asked, self._final = UrlName(page.page.capture.url), page.name
        self._history = EarlierPage(known, page) if known and self._has_moved_since(known) else None
        self._kind = self._asked.kind
        if self._kind is Kind.SLUG and not self._is_same_site:
            self._kind = Kind.UNKNOWN  # a short link may have words
        if self._kind in (Kind.ARTICLE, Kind.SLUG, Kind.UNKNOWN) and (
            (self._history and self._history.was_product) or (wants_product and self._is_named)
        ):
            self._kind = Kind.PRODUCT

    def evidence(self) -> str | None:
        asked, final, history = self._asked, self._final, self._history
        if asked.is_home or asked.is_pointer or asked.place == final.place:
            return None
        if asked.kind is Kind.SEARCH:  # one with a single result leads to that
            return None
        if final.kind is Kind.SEARCH and self._kind in SINGLE:
            return "which is a search"
        if self._keeps_id or (history and history.has_same_code and not self._page.is_listing):
            return None
        if history and (evidence := history.other_code()) and not self._keeps_slug:
            return evidence
        if self._keeps_slug and not self._has_other_id:
            return None
        if history and history.has_same_title:
            return None
        return self._group() or self._other_page()

    def _has_moved_since(self, known: Known) -> bool:
        """A link that names no page may be pointed at another, so it has to pass the old one."""
        then, capture = UrlName(known.url).place, self._page.page.capture
        if self._asked.kind in SINGLE:
            return then != self._final.place
        hops = [capture.url, *(hop["url"] for hop in capture.redirects)]
        return any(UrlName(url).place == then for url in hops)

    @property
    def _is_named(self) -> bool:
        """Whether the listed URL names a page, as a short link or a campaign's does not."""
        asked = self._asked
        return self._kind is not Kind.UNKNOWN or (self._is_same_site and len(asked.words) > 1)

    @property
    def _is_same_site(self) -> bool:
        asked, final = (f".{name.address.host}" for name in (self._asked, self._final))
        return asked.endswith(final) or final.endswith(asked)

    @property
    def _keeps_id(self) -> bool:
        final = Text(*self._final.ids)
        # A product and a category may have the same short number.
        shortest = _LONG_ID if self._kind in SINGLE and self._final.kind is Kind.GROUP else 0
        return any(len(code) >= shortest and final.has_code(code) for code in self._asked.ids)

    @property
    def _keeps_slug(self) -> bool:
        asked, final = self._asked, self._final
        if asked.words and {*asked.words} == {*final.words}:  # but for such as "ii" or "xs"
            is_relative = Slug(asked, self._page).names_other_model and self._page.is_product
            return not is_relative
        is_below = final.segments[: len(asked.segments)] == asked.segments and not asked.place[1]
        return is_below and bool(asked.segments)

    @property
    def _has_other_id(self) -> bool:
        """Whether both addresses have an id of the same series, and the page has only the new."""
        asked, final = self._asked, self._final
        if not (asked.ids and final.ids and asked.shape == final.shape):
            return False
        return not self._page.shows_id(asked)

    @property
    def _is_above(self) -> bool:
        segments, chosen = self._final.place
        is_start = self._asked.segments[: len(segments)] == segments
        return is_start and bool(segments) and not chosen and self._is_same_site

    def _group(self) -> str | None:
        """The evidence of a section or category in the place of one of its pages."""
        asked, final, page = self._asked, self._final, self._page
        if self._is_above and not final.has_anchor:
            is_variant = final.kind is Kind.PRODUCT and not page.is_listing
            if not is_variant and not self._is_headed_as_asked:
                return "the section above it"
        if self._kind not in SINGLE or self._is_headed_as_asked or page.products:
            return None
        # A bare id may be a category's, and an article may list ten things to buy.
        is_named = self._kind is Kind.PRODUCT or bool(asked.words)
        if final.kind is Kind.GROUP and (is_named or final.is_section):
            return "which is a category or section"
        fewest = 0 if self._kind is Kind.PRODUCT else 1
        is_listing = is_named and fewest <= len(final.words) <= CATEGORY_WORDS and page.is_listing
        return "which is a list of other pages" if is_listing else None

    @property
    def _is_headed_as_asked(self) -> bool:
        """To the letter: "Enamel kettles" is the category of an enamel kettle."""
        words = self._asked.words
        if self._kind is Kind.PRODUCT and self._asked.ids:
            return bool(self._page.products) and self._page.shows_id(self._asked)
        found = sum(self._page.headline.has_code(w) or w in self._final.words for w in words)
        return bool(words) and found >= len(words) - (len(words) > 2 and not self._asked.ids)

    def _other_page(self) -> str | None:
        """The evidence of another product or article."""
        asked, final, page = self._asked, self._final, self._page
        # A translation has other words, and often another id.
        if asked.languages != final.languages or page.is_translation_of(asked):
            return None
        if asked.address.host.split(".")[-1] != final.address.host.split(".")[-1]:
            return None
        # Newsletters have their posts under /p/ too.
        is_short = len(asked.words) <= _SENTENCE_WORDS
        is_product = self._kind is Kind.PRODUCT and (is_short or bool(page.products))
        if self._history:
            if evidence := self._history.other_title(is_product):
                return evidence
            if not is_product and not page.products:
                return None
        if asked.ids and page.shows_id(asked):
            return None
        if (
            self._kind in SINGLE
            and not self._keeps_slug
            and (evidence := self._other_id(is_product))
        ):
            return evidence
        if self._has_other_words(is_product):
            return f"titled {quoted(page.title)}, which is not what the URL names"
        return None

    def _other_id(self, is_product: bool) -> str | None:
        asked, final, page = self._asked, self._final, self._page
        named = page.headline.share_of(asked.words)
        if not asked.ids or (named == 1 if is_product else named > HALF):
            return None
        # A site that changes its addresses keeps a long id somewhere, if only for its scripts.
        code = asked.ids[0]
        is_gone = is_product and len(code) >= _UNIQUE_ID and code not in page.page.source.lower()
        if self._has_other_id or (is_gone and final.ids):
            return f"which has the id {quoted(final.ids[0])}, not {quoted(code)}"
        return f"which lacks the id {quoted(code)}" if is_gone and not asked.words else None

    def _has_other_words(self, is_product: bool) -> bool:
        """The fewer words the listed URL has, the plainer the page's own subject has to be."""
        asked, final, page = self._asked, self._final, self._page
        if not asked.tokens or asked.is_reference or (asked.is_code and not is_product):
            return False
        if self._is_above or (self._kind not in SINGLE and not self._is_same_site):
            return False
        slug = Slug(asked, page)
        if is_product:
            return slug.names_other_product
        if slug.names_other_product and page.is_product:
            return True
        is_section = len(final.segments) < len(asked.segments) and len(final.words) < 2
        is_one = self._kind in (Kind.PRODUCT, Kind.ARTICLE) or len(asked.words) >= _SENTENCE_WORDS
        is_one = is_one or (is_section and self._kind in SINGLE)
        if is_one or final.kind in SINGLE or page.is_article:
            return slug.names_other_article
        is_list = final.kind is Kind.GROUP or page.may_be_list
        return self._kind is not Kind.GROUP and is_list and slug.is_absent
