"""Normalises a tree and writes it as Markdown."""

from turbohtml import Element, Markdown

from batchscraper.extract.dom.tags import HEADING_TAGS
from batchscraper.extract.markdown.cleanup import clean_up
from batchscraper.extract.markdown.code import tidy_code
from batchscraper.extract.markdown.formulas import tidy_formulas, write_formula
from batchscraper.extract.markdown.images import tidy_images
from batchscraper.extract.markdown.inline import tidy_inline
from batchscraper.extract.markdown.links import tidy_links
from batchscraper.extract.markdown.lists import tidy_lists
from batchscraper.extract.markdown.scripts import tidy_scripts
from batchscraper.extract.markdown.tables import square

_OPTIONS = Markdown(converters={"math": write_formula})
_MARKED = (*HEADING_TAGS, "li", "blockquote")  # an empty one would leave its marker behind


def tidy(body: Element, base_url: str) -> None:
    """Change the tree so that it reads well as Markdown or as text."""
    tidy_code(body)
    tidy_formulas(body)
    tidy_inline(body)
    tidy_scripts(body)
    tidy_images(body, base_url)
    for table in list(body.iter_elements("table")):
        square(table)
    tidy_links(body, base_url)
    for element in reversed(list(body.iter_elements(_MARKED))):
        if not any(element.stripped_strings) and not any(element.iter_elements("img")):
            element.extract()
    tidy_lists(body)


def to_markdown(body: Element) -> str:
    return clean_up(body.to_markdown(_OPTIONS))
