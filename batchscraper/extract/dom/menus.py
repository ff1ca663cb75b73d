"""Removes a site's menus before the walk. They hold a third of a page's elements."""

from itertools import accumulate, islice

from turbohtml import Element

_LANDMARKS = "nav, header, footer, [role=navigation], [role=banner], [role=contentinfo]"
_CONTENT = "main, article, [role=main]"
_NOTES = "li[id^=fn], [role=doc-endnotes], [role=doc-footnote]"
_MOST_LANDMARKS = 50
_FEWEST_LINKS = 8
_PROSE = 200  # characters
_LEAST_LEFT = 200


def remove_menus(body: Element) -> list[Element]:
    """Put an empty element in the place of each menu, and return those in document order."""
    places = []
    menus: set[Element] = set()
    for landmark in body.select(_LANDMARKS)[:_MOST_LANDMARKS]:
        if menus.isdisjoint(landmark.ancestors) and _is_menu(landmark):
            menus.add(landmark)
            places.append((landmark, Element("div")))
    for menu, place in places:
        menu.replace_with(place)
    # A page that is all menu, as an index is, keeps it.
    if not any(left >= _LEAST_LEFT for left in accumulate(map(len, body.stripped_strings))):
        for menu, place in places:
            place.replace_with(menu)
        return []
    return [place for _, place in places]


def _is_menu(landmark: Element) -> bool:
    links = list(islice(landmark.iter_elements("a"), _FEWEST_LINKS))
    return (
        len(links) >= _FEWEST_LINKS
        # A missing end tag can put the whole page inside a landmark.
        and next(landmark.iter_elements(("h1", "main", "article")), None) is None
        and sum(len(paragraph.text) > _PROSE for paragraph in landmark.iter_elements("p")) < 4
        and landmark.closest(_CONTENT) is None
        and (landmark.tag != "footer" or landmark.select_one(_NOTES) is None)
    )
