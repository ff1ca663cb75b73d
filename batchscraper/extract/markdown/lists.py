"""Repairs lists that an editor has split in two or nested wrongly."""

from collections.abc import Iterable

from turbohtml import Element, Node, Text


def tidy_lists(body: Element) -> None:
    for items in list(body.iter_elements("ul")):
        before = _first_shown(items.previous_siblings)
        parent = items.parent
        if isinstance(before, Element) and before.tag == "ul":  # one list split in two
            before.extend(list(items))
            items.extract()
        elif isinstance(before, Element) and before.tag == "li":  # a sub-list beside its item
            before.append(items)
        elif before is None and isinstance(parent, Element) and parent.tag == "li":
            is_all_of_its_item = _first_shown(items.next_siblings) is None
            if is_all_of_its_item:
                parent.replace_with(*items)


def _first_shown(nodes: Iterable[Node]) -> Node | None:
    return next((node for node in nodes if not isinstance(node, Text) or node.data.strip()), None)
