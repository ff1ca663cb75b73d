"""What goes only with its section, and what is hidden, on plain pages and on crowded ones."""

import re

import pytest

from batchscraper.contracts import load_contract
from batchscraper.extract.reader import read
from batchscraper.model.capture import Capture
from batchscraper.model.reading import ReadSpec
from tests.extract.readings import CLOSING, OPENING, article, crowded, reading

KEPT = "Descale it monthly"


def paragraphs(first):
    return "".join(f"<p>{OPENING} Part {n}. {CLOSING}</p>" for n in range(first, first + 4))


@pytest.fixture(params=["plain", "crowded"])
def page(request):
    def page(inner, after=""):
        inner = f"{paragraphs(0)}{inner}{paragraphs(4)}{after}"
        is_plain = request.param == "plain"
        return article(inner) if is_plain else crowded(f"<h1>Kettles</h1>{inner}")

    return page


@pytest.mark.parametrize(
    "html",
    [
        f"<h2>Use</h2><div class='widget'><div class='toolbar'>Copy</div><pre>{KEPT}</pre></div>",
        f"<h2>Care</h2><table><tr><th>Do<th>Cost<tr><td>{KEPT}<td>0</table>",
        f"<aside class='admonition warning'><p>Warning</p><p>{KEPT}</p></aside>",
        f"<ul><li><p>{OPENING}</p><ul><li><a href='/d'>{KEPT}</a></ul><li>{CLOSING}</ul>",
        f"<aside><p>{KEPT}</p></aside>",
        f"<details><summary>Hard water?</summary><p>{KEPT}</p></details>",
        f"<button aria-controls='x'>Water</button><div id='x' hidden><p>{KEPT}</p></div>",
        f"<div class='faq'><h3>Water</h3><div style='display:none'>{KEPT}</div></div>",
        f"<dl><dt>Water</dt><dd class='d-none'>{KEPT}</dd></dl>",
        f"<p>{OPENING} <span class='read-more' hidden>{KEPT}</span></p>",
    ],
    ids=[
        "code",
        "table",
        "callout",
        "sublist",
        "aside",
        "details",
        "controlled",
        "faq",
        "definition",
        "more",
    ],
)
def test_a_part_of_a_kept_section_is_kept(page, html):
    assert KEPT in reading(page(html)).markdown


@pytest.mark.parametrize(
    "html",
    [
        f"<p>{OPENING} <span style='display:none'>SECRET</span>{CLOSING}</p>",
        f"<p hidden>SECRET {OPENING}</p>",
        f"<div class='tabs'><div class='form-error' hidden>SECRET {CLOSING}</div></div>",
        "<div class='row-template d-none'><pre>{{ SECRET }}</pre></div>",
    ],
    ids=["words", "paragraph", "message", "template"],
)
def test_what_no_reader_can_open_is_dropped(page, html):
    markdown = reading(page(html)).markdown
    assert "SECRET" not in markdown
    assert "Part 7." in markdown


def test_each_tab_is_named_above_its_panel(page):
    tabs = "".join(f"<li role='tab'>{name}</li>" for name in ("Gas", "Coal"))
    panels = "<div role=tabpanel><pre>gas()</pre></div><div role=tabpanel hidden><pre>coal()</pre>"
    markdown = reading(page(f"<div><ul role='tablist'>{tabs}</ul>{panels}</div></div>")).markdown
    assert "**Gas**\n\n```\ngas()\n```\n\n**Coal**\n\n```\ncoal()\n```" in markdown
    assert markdown.count("Coal") == 1


def test_a_footnote_is_kept_if_kept_text_refers_to_it(page):
    notes = f"<footer><p id='n1'>{KEPT}</p><p id='n2'>Back to top</p></footer>"
    markdown = reading(page(f"<p>{OPENING}<sup><a href='#n1'>1</a></sup></p>", notes)).markdown
    assert KEPT in markdown
    assert "Back to top" not in markdown


def test_the_same_bytes_give_the_same_text_at_any_url(page):
    body = page("<ul><li><a href='/a'>Lids</a><li>€5</ul><div class='tile'>New</div>").encode()
    spec, texts = ReadSpec(load_contract("page").stored), set()
    for url in ("https://docs.a.example/api/v2/x", "https://b.example/forum/t/1"):
        markdown = read(Capture(url, url, 200, {"content-type": "text/html"}, body), spec).markdown
        texts.add(re.sub(r"\]\(.*?\)", "]", markdown))
    assert len(texts) == 1


def test_a_streamed_part_stands_in_its_place(page):
    place = '<!--$?--><template id="B:1"></template><p>Wait for it</p><!--/$-->'
    markdown = reading(page(place) + '<div hidden id="S:1"><pre>boil()</pre></div>').markdown
    assert f"Part 3. {CLOSING}\n\n```\nboil()\n```\n\n{OPENING} Part 4." in markdown


def test_a_large_table_is_kept_and_joined_to_its_frozen_column(page):
    names = "".join(f"<tr><td><a href='/{n}'>Kettle {n}</a>" for n in range(20))
    values = "".join(f"<tr><td>{n}.5<td>{n}0" for n in range(20))
    tables = (
        f"<div><table><tr><th>Model{names}</table>"
        f"<div class='scroller'><table><tr><th>Litres<th>Watts{values}</table></div></div>"
    )
    markdown = reading(page(tables)).markdown
    assert "| Model | Litres | Watts |" in markdown
    assert "| [Kettle 7](https://shop.example/7) | 7.5 | 70 |" in markdown
