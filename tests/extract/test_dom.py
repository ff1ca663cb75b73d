import pytest

from batchscraper.extract.dom import Dom
from batchscraper.extract.dom.hidden import is_hidden
from batchscraper.extract.dom.passages import Passages
from batchscraper.extract.dom.runs import Runs
from batchscraper.extract.dom.zones import Zone

MENU = "".join(f'<li><a href="/{n}"><svg><path/></svg>Shelf {n}</a></li>' for n in range(12))
PROSE = "<p>The kettle holds two litres and boils them in three minutes.</p>" * 5


def read(runs):
    return "".join(text for text, _ in runs)


def never(element):
    return False


@pytest.mark.parametrize(
    ("attributes", "hidden"),
    [
        ("hidden", True),
        ('style="color: red; display : none"', True),
        ('style="visibility:hidden"', True),
        ('class="note ng-hide"', True),
        ('class="d-none"', True),
        ('class="hidden md:block"', False),
        ('class="d-none d-lg-flex"', False),
        ('class="overflow-hidden"', False),
        ('style="overflow: hidden; border: none"', False),
        ('class="sr-only"', False),
        ('aria-hidden="true"', False),
        ('hidden id="S:1"', False),
    ],
)
def test_every_reader_agrees_on_what_is_hidden(attributes, hidden):
    dom = Dom(f"<p>Kettle</p><div {attributes}><b>Sold out</b></div>")
    element = dom.document.select_one("div")
    assert is_hidden(element) == hidden
    assert (dom.number_of(element) in dom.outline.hidden) == hidden
    assert [p.zone for p in Passages(dom)] == [Zone.BODY, Zone.HIDDEN if hidden else Zone.BODY]
    assert read(Runs(dom).after(None, never)) == ("Kettle" if hidden else "Kettle\nSold out")


def test_a_wrapper_of_the_whole_page_is_not_hidden():
    dom = Dom('<body hidden><div style="display:none"><main>Kettle</main></div>')
    assert read(Runs(dom).after(None, never)) == "Kettle"


def test_the_outline_numbers_the_documents_own_elements():
    dom = Dom(f"""<header><nav><ul>{MENU}</ul></nav></header><script>x</script><!-- note -->
        <x-card><template shadowrootmode="open"><style></style><i id="a">In</i></template></x-card>
        <template><b>Unused</b></template><select><option>Red</option></select>{PROSE}
        <footer>{MENU}</footer><textarea id="b">Draft</textarea><p id="c">End</p>""")
    ids = [element.attr("id") for element in dom.elements]
    assert ids == [element.attr("id") for element in dom.outline.elements]
    assert dom.elements[-1] == dom.document.select_one("#c")
    assert dom.elements[dom.number_of(dom.document.select_one("nav a"))].tag == "header"
    assert set(dom.outline.strings) == {"In", dom.document.select_one("p").text, "End"}


def test_runs_go_outwards_from_an_element_and_skip_what_they_are_told_to():
    dom = Dom("""<p>Shop</p><main><p>Home</p><p>Kettles</p><h1>Kettle <b>K2</b></h1>
        <p><b>19</b><sup>99</sup> <i>EUR</i><br>each</p><aside><p>Mug</p></aside>
        <noscript>Enable scripts</noscript><input value="Buy"></main>""")
    runs, heading, main = Runs(dom), dom.document.find("h1"), dom.document.find("main")
    after = list(runs.after(heading, lambda element: element.tag in ("aside", "main")))
    assert read(after) == "1999 EUR\neach"
    assert after[-1] == ("", dom.document.find("input"))
    assert read(runs.before(heading, never, within=main)) == "Kettles\nHome"
    assert read(runs.before(heading, never)) == "Kettles\nHome\nShop"


def test_passages_have_their_zone_and_kind():
    dom = Dom(f"""<header>Acme</header><aside>{MENU}</aside>
        <h2><span class="sr-only">Error</span>404</h2><p>Go <a href="/">ho<b>me</b></a><br>now</p>
        <button>Back</button><div class="cookie-bar">Cookies</div><noscript>Scripts</noscript>""")
    assert [(p.text, p.zone, p.heading, p.control) for p in Passages(dom)] == [
        ("Acme", Zone.FRAME, 0, False),
        ("Error", Zone.BODY, 2, False),
        ("404", Zone.BODY, 2, False),
        ("Go home now", Zone.BODY, 0, False),
        ("Back", Zone.BODY, 0, True),
        ("Cookies", Zone.OVERLAY, 0, False),
        ("Scripts", Zone.NOSCRIPT, 0, False),
    ]


@pytest.mark.parametrize("source", ["", "<frameset><frame src=a></frameset>", "<input>"])
def test_a_page_without_text_has_no_passages(source):
    dom = Dom(source)
    assert list(Passages(dom)) == []
    assert read(Runs(dom).after(None, never)) == ""


def test_a_processing_instruction_does_not_shift_the_texts():
    dom = Dom("<p>Kettle<?php echo 1 ?></p><h2>Care</h2>")
    assert [(p.text, p.heading) for p in Passages(dom)] == [("Kettle", 0), ("Care", 2)]
