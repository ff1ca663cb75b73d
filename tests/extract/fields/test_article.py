import pytest

from batchscraper.contracts import Contract, contract_from_declaration, load_contract
from batchscraper.contracts.groups import without_fields
from batchscraper.extract.fields import parse
from batchscraper.extract.loader import load_page
from batchscraper.model.capture import Capture
from batchscraper.model.outcomes import SUCCESS
from tests.extract.fields.pages import URL, html, json_ld, parsed


def fields(page):
    data = parsed(page, "article").data
    return data["title"], data["author"], data["date"], data["language"]


def test_an_article_from_its_markup():
    post = {"@type": "BlogPosting", "author": {"@id": "#a"}, "datePublished": "2024-05-06T23:00-05"}
    graph = {"@graph": [post, {"@type": "Person", "@id": "#a", "name": "The Desk"}]}
    page = html('<h1 class="logo">Site</h1><h1>Kettle</h1>', json_ld(graph), "pt_br")
    assert fields(page) == ("Kettle", "The Desk", "2024-05-06", "pt-BR")


def test_an_article_from_its_byline():
    page = html("<h1>Kettle</h1><p>By The Desk | 6 May 2024</p><p>Text.</p>")
    assert fields(page) == ("Kettle", "The Desk", "2024-05-06", "en")


def test_a_comment_lends_no_author_or_date():
    comment = '<div class="comment"><b class="author">Guest</b><time>2024-01-01</time></div>'
    page = html(f"<main><h1>Kettle</h1><p>{'Text. ' * 100}</p>{comment}</main>")
    assert fields(page) == ("Kettle", None, None, "en")


def test_a_document_without_a_title_honours_the_page_contract():
    data = parsed("Plain words.", "page", content_type="text/plain").data
    assert data == {"title": None, "description": None, "language": None}
    assert load_contract("page").validate(data, 0) == (SUCCESS, [])


TEXT = f"<p>{'The kettle boils a litre of water in three minutes. ' * 5}</p>"
SITE = '<meta property="og:site_name" content="Kitchen Weekly">'


def article(opening, closing="", head="", **page):
    body = f"<article><h1>Kettle</h1>{opening}{TEXT}<p>And {TEXT[3:]}{closing}</article>"
    return parsed(html(body, SITE + head), "article", **page).data


@pytest.mark.parametrize(
    ("opening", "author"),
    [
        (
            "<p>By <a>Ash Test</a>, <a>Elm Test</a> and <a>Oak Test</a></p>",
            "Ash Test, Elm Test, Oak Test",
        ),
        ("<p>By Ash Test, Senior Editor | 3 May 2024</p>", "Ash Test"),
        ("<p>By Ash Test, PhD on 3 May 2024</p>", "Ash Test, PhD"),
        ('<p class="date-author">Nov. 3, 2024 · Ash Test for the board</p>', "Ash Test"),
        ('<p class="author"><a>Post</a> by <a>ash77</a> » Tue Jun 04, 2024</p>', "ash77"),
        ("<p>Veröffentlicht am 3. Mai 2024 von <a>Esche von Test</a></p>", "Esche von Test"),
        ("<dl><dt>Author</dt><dd>Ash Test</dd></dl>", "Ash Test"),
        ('<img alt="Ash Test" src="a.png"><p>Ash Test</p>', "Ash Test"),
        ('<a class="author-login">Sign in</a>', None),
        ("<p>Photo by <a>Ash Test</a></p><p>Medically reviewed by <a>Elm Test</a></p>", None),
        ("<p>Von Hand gemacht</p><p>By the time it boils</p>", None),
        ('<div id="respond"><p class="form-author"><label>Your name</label></p></div>', None),
    ],
)
def test_bylines(opening, author):
    assert article(opening)["author"] == author


def test_a_credit_after_the_text():
    data = article("", "<p>Posted by <a>Ash Test</a> on 3 May 2024</p>")
    assert (data["author"], data["date"]) == ("Ash Test", "2024-05-03")


@pytest.mark.parametrize(
    ("stated", "opening", "author"),
    [
        ("Kitchen Weekly", "<p>By Ash Test</p>", "Ash Test"),
        ("Home Office", "", "Home Office"),
        ("Unknown", "", None),
        ("Kitchen Weekly", "", "Kitchen Weekly"),
        ("Ash Test, Kitchen Weekly", "", "Ash Test"),
        ("Ash Test", "<p>By Ash Test and Elm Test</p>", "Ash Test, Elm Test"),
        ("Ash Test", '<p class="author">Elm Test</p>', "Ash Test"),
    ],
)
def test_markup_against_the_byline(stated, opening, author):
    assert (
        article(opening, head=json_ld({"@type": "Article", "author": stated}))["author"] == author
    )


@pytest.mark.parametrize(
    ("opening", "date", "modified"),
    [
        ("<p>Updated 9 June 2024 · Published 3 May 2022</p>", "2022-05-03", "2024-06-09"),
        ("<p>Last updated</p><p><time>9 June 2024</time></p>", None, "2024-06-09"),
        ("<p>Technik, 3.5.22</p>", "2022-05-03", None),
        ("<p>Joined: 1 May 2012</p><p>Posted 3 May 2022</p>", "2022-05-03", None),
        ("<p>03/05/2022</p>", None, None),
        ("<p>Version 1.2.10</p>", None, None),
        ('<div class="related"><time>3 May 2022</time></div>', None, None),
    ],
)
def test_dates(opening, date, modified):
    data = article(opening)
    assert (data["date"], data["modified"]) == (date, modified)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Scale - The Care of Kettles", "<h1>The Care of Kettles</h1><h2>Scale</h2>"),
        ("Tea Notes » Scale", '<h1><a href="/notes/">Tea Notes</a></h1><b>Scale</b>'),
        ("Scale | Tea Notes", "<h1>Scale</h1><h2>Tea Notes</h2>"),
    ],
)
def test_the_title_is_the_pages_own(title, body):
    page = f"<title>{title}</title>{body}{TEXT}"
    assert parsed(page, "article", "https://a.example/notes/12345").data["title"] == "Scale"


def test_description_and_site():
    data = article("", head='<meta property="og:description" content="On\n kettles.">')
    assert (data["description"], data["site_name"]) == ("On kettles.", "Kitchen Weekly")


def test_a_stored_contract_stays_without_the_added_fields():
    now = load_contract("article")
    before = Contract.of(without_fields(now.definition, ["description", "site_name", "modified"]))
    capture = Capture(URL, URL, 200, {}, html("<h1>Kettle</h1>" + TEXT, SITE).encode())
    data = parse(load_page(capture, capture.body).page, before.stored).data
    assert now.is_same(before.stored)
    assert tuple(data) == before.fields == now.fields[:-3]


def test_a_field_of_the_users_with_an_added_name_stays_their_own():
    declared = {"extends": "article", "fields": {"modified": {"css": "b", "type": "text"}}}
    contract = contract_from_declaration(declared)
    assert "modified" in contract.required
    assert contract.added_fields == ["description", "site_name"]
    assert parsed(html("<h1>Kettle</h1><b>twice</b>"), declared).data["modified"] == "twice"
