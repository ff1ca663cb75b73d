from tests.extract.readings import CLOSING, OPENING, article, reading


def files(body, *formats, **options):
    return reading(body, formats=formats, **options).files


def test_text_is_the_content_without_markup():
    inner = '<p>See <a href="/a"><b>this</b></a>.</p><table><tr><th>A<th>B<tr><td>1<td>2</table>'
    expected = f"Enamel kettle\n\n{OPENING}\n\nSee this.\n\nA\tB\n1\t2\n\n{CLOSING}"
    assert files(article(inner), "text") == {".txt": expected}
    assert "All rights reserved" in files(article(inner), "text", main_content=False)[".txt"]


def test_html_is_the_page_as_it_was_sent():
    html = article("<p>Größe<script>a()</script>")
    assert files(html, "html") == {".html": html}


def test_saved_html_names_its_new_encoding():
    body = article("<p>Чайник</p>", "<meta charset=koi8-r>").encode("koi8-r")
    html = files(body, "html", content_type="text/html")[".html"]
    assert "Чайник" in html
    assert '<meta charset="utf-8">' in html.lower()


def test_links_are_absolute_distinct_and_from_the_whole_page():
    targets = [
        "care",
        "/shop",
        "#top",
        "//[x",
        "#/cart",
        "mailto:a@b.example",
        "javascript:a()",
        "/a\nb c",
    ]
    html = article("".join(f'<a href="{target}">x</a>' for target in targets))
    paths = ["", "shop", "kettles/care", "kettles/tern#/cart", "ab%20c"]
    expected = "".join(f"https://shop.example/{path}\n" for path in paths)
    assert files(html, "links") == {".links.txt": expected}


def test_each_data_table_is_a_csv_that_runs_no_formula():
    html = article(
        "<table><tr><td>Only layout</table>"
        '<table><tr><th>Model<th>Note<tr><td rowspan=2>Tern<td>=1+1<tr><td>a, "b"<br>c</table>'
        "<table><tr><td>Change<td>-5<tr><td>By<td>@me</table>"
    )
    assert files(html, "tables") == {
        ".table-1.csv": 'Model,Note\r\nTern,\'=1+1\r\nTern,"a, ""b"" c"\r\n',
        ".table-2.csv": "Change,-5\r\nBy,'@me\r\n",
    }


def test_plain_text_has_text_and_links_only():
    text = "Kettles are at https://shop.example/kettles."
    found = files(text, "text", "links", "html", "tables", content_type="text/plain")
    assert found == {".txt": text, ".links.txt": "https://shop.example/kettles\n"}
