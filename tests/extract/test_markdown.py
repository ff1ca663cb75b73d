import pytest

from tests.extract.readings import article, markdown_of, reading

SHOP = "https://shop.example"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<tr><th>Model<th>Size<th>Cost<tr><td rowspan=2>Tern<td>small<td>24<tr><td>large<td>39",
            "| Model | Size | Cost |\n| --- | --- | --- |\n"
            "| Tern | small | 24 |\n| Tern | large | 39 |",
        ),
        (
            "<tr><th>A<th>B<th>C<tr><td colspan=2>wide<td>c<tr><td colspan=99>Banner<tr><td>a",
            "| A | B | C |\n| --- | --- | --- |\n| wide | wide | c |\n"
            "| Banner |  |  |\n| a |  |  |",
        ),
        (
            "<caption>Care</caption><tr><th>Do<th>Avoid"
            "<tr><td><p>rinse</p><p>dry</p><td><ul><li>a|b</li><li>salt<br>acid</li></ul>",
            "Care\n\n| Do | Avoid |\n| --- | --- |\n| rinse dry | a\\|b • salt acid |",
        ),
        (
            "<tr><th>Weight<td>1 kg<tr><th>Colour<td>red",
            "|  |  |\n| --- | --- |\n| Weight | 1 kg |\n| Colour | red |",
        ),
        (
            "<tr><th>Call<th>Gives<tr><td><pre>a()</pre><td>1",
            "| Call | Gives |\n| --- | --- |\n| `a()` | 1 |",
        ),
        ("<tr><td><h2>Layout</h2><p>One column only.</p>", "## Layout\n\nOne column only."),
    ],
    ids=["rowspan", "colspan", "blocks in cells", "names and values", "code in a cell", "layout"],
)
def test_tables(html, expected):
    assert markdown_of(f"<table>{html}</table>") == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            '<pre><code class="language-yaml"><span>kettle:</span><span class="w">\n  </span>'
            '<span>litres:</span><span class="w"> </span><span>2</span></code></pre>',
            "```yaml\nkettle:\n  litres: 2\n```",
        ),
        (
            '<div class="highlight-python"><div class="highlight"><pre>a\\_b  \n\n\n* <b>c</b>'
            "</pre></div></div>",
            "```python\na\\_b  \n\n\n* c\n```",
        ),
        (
            '<pre><button>Copy</button><span class="line"><span class="ln">1</span>a()</span>'
            '<span class="line"><span class="ln">2</span>b()</span></pre>',
            "```\na()\nb()\n```",
        ),
        (
            '<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>a\nb</pre></table>',
            "```\na\nb\n```",
        ),
        (
            '<pre>a()\n<span class="marked-code-line">b()</span>c()\n<span class="line">d()</span>'
            "\ne()</pre>",
            "```\na()\nb()\nc()\nd()\ne()\n```",
        ),
        ("<pre>```\n&lt;em>\n```</pre>", "````\n```\n<em>\n```\n````"),
        ("<p>Run <code>a\\_b &lt;em></code><code> c</code>.</p>", "Run `a\\_b <em> c`."),
    ],
    ids=[
        "white space",
        "language outside",
        "decoration",
        "gutter",
        "lines",
        "fence inside",
        "inline",
    ],
)
def test_code(html, expected):
    assert markdown_of(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('Read <a href="care" title="x">this</a>.', f"Read [this]({SHOP}/kettles/care)."),
        (
            'Press <a href="javascript:go()">here</a> or <a href="#">here</a>.',
            "Press here or here.",
        ),
        ('A <a href="http://[bad">broken</a> link<img src="//[x">.', "A broken link."),
        ('Open <a href="data:text/html,x">it</a><a href="/x"></a>.', "Open it."),
        ('<h2><a href="#care">Care</a><a href="#care">¶</a></h2>', "## Care"),
        (
            '<a href="/tern"><div><h3>Tern</h3><p>Two litres.</p></div></a>',
            f"### [Tern]({SHOP}/tern)\n\nTwo litres.",
        ),
    ],
)
def test_links(html, expected):
    assert markdown_of(f"<div>{html}</div>") == expected


@pytest.mark.parametrize(
    ("base", "target"),
    [
        ("/docs/v2/", f"{SHOP}/docs/v2/care.html"),
        ("javascript:x", f"{SHOP}/kettles/care.html"),
        ("//[x", f"{SHOP}/kettles/care.html"),
    ],
)
def test_links_follow_a_base_that_is_a_web_address(base, target):
    markdown = markdown_of(
        '<p>Read the <a href="care.html">sheet</a>.</p>', f'<base href="{base}">'
    )
    assert markdown == f"Read the [sheet]({target})."


@pytest.mark.parametrize(
    "html",
    [
        '<img alt="Red" src="data:image/gif;base64,R0lGODlh" data-src="/red.jpg">',
        '<img alt="Red" src="/spacer.gif" data-srcset="/a,b.jpg 90w, /red.jpg 800w">',
        '<picture><source srcset="/red.jpg"><img alt="Red"></picture>',
        '<img alt="Red" data-src="/red.jpg"><noscript><img alt="Red" src="/red.jpg"></noscript>',
        '<img alt="Red" src="/red.jpg"><img src="/count.gif" width="1" height="1">',
        '<img alt="Red" src="/red.jpg"><img alt="Dot" src="data:image/png;base64,AAAA">',
    ],
)
def test_images(html):
    assert markdown_of(f"<figure>{html}</figure>") == f"![Red]({SHOP}/red.jpg)"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<ol><li>Fill<ul><li>cold</li></ul></li><li>Boil</li></ol>",
            "1. Fill\n   - cold\n2. Boil",
        ),
        ("<ul><li>a</li><ul><li>b</li></ul><li></li></ul><ul><li>c</li></ul>", "- a\n  - b\n- c"),
        ("<ul><li><div><span></span></div><div>a</div></li></ul>", "- a"),
        ("<blockquote><p>a</p><p>b</p></blockquote>", "> a\n>\n> b"),
        ("<p>a<br>b<br><br><br>c</p><p>&nbsp;</p><h2></h2>", "a  \nb\n\nc"),
    ],
)
def test_lists_quotes_and_breaks(html, expected):
    assert markdown_of(html) == expected


@pytest.mark.parametrize(
    "text", ["max_age is 2 * 3 [1]", "4.5 stars", "-20% on ~5 items*", "#1 in C# & more", "75~120"]
)
def test_harmless_signs_are_not_escaped(text):
    assert markdown_of(f"<p>{text}</p>") == text


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("&lt;script>a&lt;/script> &lt;em>", "\\<script>a\\</script> \\<em>"),
        ("[a](javascript:b)", "\\[a\\](javascript:b)"),
        ("# no heading", "\\# no heading"),
        ("* no item", "\\* no item"),
        ("*a* _b_", "\\*a\\* \\_b\\_"),
    ],
)
def test_text_does_not_become_markup(html, expected):
    assert markdown_of(f"<p>{html}</p>") == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("10<sup>6</sup> m<sup>2</sup>", "10⁶ m²"),
        ("<span>Colour</span><span>Red</span>", "Colour Red"),
        (
            "<span>ket</span><span>tle</span> <span>$</span><span>19.</span><span>99</span>",
            "kettle $19.99",
        ),
        ("en&shy;am&#8203;el&nbsp;pot", "enamel pot"),
        ("<b>注意：</b>原價<del>(45)</del>元", "注意：原價~~(45)~~元"),
        ("<b>Hot</b>, <i>dry</i> <b>注意：</b>原價", "**Hot**, *dry* 注意：原價"),
        ('Shop<span class="sr-only">opens a window</span>', "Shop"),
        (
            '<span class="katex"><math><mi>x</mi><annotation encoding="application/x-tex">'
            '\\sqrt{x_1}\\,\\_</annotation></math><span class="katex-html">x1</span></span>',
            "$\\sqrt{x_1}\\,\\_$",
        ),
    ],
)
def test_inline_text(html, expected):
    assert markdown_of(f"<p>{html}</p>") == expected


def test_text_in_a_shadow_root_is_read():
    html = '<div><template shadowrootmode="open"><p>Inside.</p></template></div>'
    assert markdown_of(f"{html}<template><p>Unused.</p></template>") == "Inside."


def test_whole_page_on_request():
    markdown = reading(article(""), main_content=False).markdown
    assert markdown.startswith(f"[Home]({SHOP}/) [Shop]({SHOP}/shop)\n\n# Enamel kettle")
    assert markdown.endswith("All rights reserved")


def test_the_buttons_of_a_code_block_go():
    html = (
        "<p>Press <button>Copy</button> to take it.</p><div><div><button><span>Copy</span> "
        "<span>Copied!</span></button></div><pre>a()</pre><a role=button>Show more</a></div>"
    )
    assert markdown_of(html) == "Press Copy to take it.\n\n```\na()\n```"
