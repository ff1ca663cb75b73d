from batchscraper.contracts import load_contract
from batchscraper.model.outcomes import SUCCESS
from tests.extract.fields.pages import html, json_ld, parsed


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
