"""Assembles a page that React streamed: late parts come last, and a script moves them in place."""

from turbohtml import Comment, Document, Element

_OPENINGS = ("$", "$?", "$!", "$~")


def place_streamed_parts(document: Document) -> None:
    """Put each hidden part "S:n" in the place of its template, "B:n" or "P:n"."""
    places = {place.attr("id"): place for place in document.select("template[id]")}
    for part in document.select('[id^="S:"]') if places else ():
        number = (part.attr("id") or "")[2:]
        place = places.pop(f"B:{number}", None) or places.pop(f"P:{number}", None)
        if place is None or part in place.ancestors or part.closest("[hidden]") is None:
            continue
        if place.attr("id") == f"B:{number}":
            _remove_fallback(place)
        place.replace_with(*part)
        part.extract()


def _remove_fallback(place: Element) -> None:
    """The notice of loading runs up to the comment that closes the place."""
    depth = 1
    fallback = []
    for node in place.next_siblings:
        if isinstance(node, Comment):
            depth += (node.data in _OPENINGS) - (node.data == "/$")
            if not depth:
                break
        fallback.append(node)
    for node in fallback if not depth else ():
        node.extract()
