import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batchscraper.extract.content.names import ROLES
from batchscraper.extract.content.words import Vocabulary, keys_of, split
from batchscraper.extract.dom import Dom
from batchscraper.extract.loader import load_page
from batchscraper.model.capture import Capture
from tests.extract.readings import CLOSING, OPENING, URL, crowded, markdown_of, reading

# A heading, a sentence, and the words of the menus.
LANGUAGES = {
    "English": ("Enamel kettle", OPENING, "Offers Garden Kitchen Contact Stories Careers"),
    "Chinese": (
        "搪瓷水壶",
        "这款搪瓷水壶容量接近两升，适用于燃气灶和电磁炉，每次使用后应擦干，以保持壶口光亮。",
        "优惠 花园 厨房 联系 故事 招聘",
    ),
    "Japanese": (
        "ほうろうのやかん",
        "このやかんは約二リットル入り、ガスでもIHでも使えます。使った後は水気を拭き取ってください。",
        "セール 園芸 台所 連絡先 読み物 採用",
    ),
    "Arabic": (
        "غلاية من المينا",
        "تتسع هذه الغلاية لنحو لترين، وتناسب مواقد الغاز والحث، ويجب تجفيفها بعد كل استخدام "
        "لتبقى حافتها لامعة.",
        "العروض الحديقة المطبخ اتصل قصص وظائف",
    ),
    "Russian": (
        "Эмалированный чайник",
        "Этот чайник вмещает почти два литра, подходит для газовых и индукционных плит, и его "
        "нужно вытирать после каждого использования.",
        "Акции Сад Кухня Контакты Истории Вакансии",
    ),
}


def main_text(html):
    capture = Capture(URL, URL, 200, {"content-type": "text/html"}, b"")
    return load_page(capture, html.encode()).page.markdown


def paragraphs(first, count=4):
    return "".join(f"<p>{OPENING} Part {n}. {CLOSING}</p>" for n in range(first, first + count))


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_article_is_told_from_its_menus_in_any_script(language):
    heading, sentence, menu = LANGUAGES[language]
    texts = [f"{n} {sentence}{sentence}" for n in range(6)]
    content = f"<h1>{heading}</h1>" + "".join(f"<p>{text}</p>" for text in texts)
    markdown = reading(crowded(content, menu.split())).markdown
    assert markdown == "\n\n".join([f"# {heading}", *texts])


def test_tables_code_and_announced_lists_stay_whole_on_a_crowded_page():
    rows = "".join(f"<tr><td><a href='/{n}'>K{n}</a><td>{OPENING * (n % 2)}" for n in range(8))
    lines = "".join(f"<div>step({n})</div>" for n in range(8))
    items = "".join(f"<li><a href='/more/{n}'>Guide {n}</a>" for n in range(4))
    markdown = main_text(
        crowded(
            f"<h1>Kettles</h1>{paragraphs(0)}<table><tr><th>Model<th>Note{rows}</table>"
            f"<h2>Steps</h2><pre>{lines}</pre>{paragraphs(4)}"
            f"<p>{OPENING} These guides say more:</p><ul>{items}</ul>"
        )
    )
    assert markdown.count("\n| [K") == 8
    assert "## Steps\n\n```\n" + "".join(f"step({n})\n" for n in range(8)) + "```" in markdown
    assert markdown.count("\n- [Guide") == 4


def test_a_short_paragraph_leaves_no_hole():
    markdown = main_text(crowded(f"<h1>Kettles</h1>{paragraphs(0)}<p>K2</p>{paragraphs(4)}"))
    assert f"Part 3. {CLOSING}\n\nK2\n\n" in markdown


def test_noscript_is_kept_when_it_is_the_content_and_not_when_it_is_a_notice():
    notice = f"<noscript><p>Please turn JavaScript on. {CLOSING}</p></noscript>"
    assert "JavaScript" not in main_text(crowded(f"<h1>Kettles</h1>{notice}{paragraphs(0)}"))
    assert "Part 3." in main_text(crowded(f"<noscript><h1>Kettles</h1>{paragraphs(0)}</noscript>"))


def test_the_copy_for_phones_is_dropped():
    copies = (
        f"<div class='wide'>{paragraphs(4, 1)}</div><div class='small'>{paragraphs(4, 1)}</div>"
    )
    markdown = main_text(crowded(f"<h1>Kettles</h1>{paragraphs(0)}{copies}"))
    assert markdown.count("Part 4.") == 1


def test_a_thread_says_who_wrote_each_post():
    posts = "".join(
        f"<div class='post'><div class='author'>member{n}</div>"
        f"<div class='body'>{paragraphs(2 * n, 2)}</div></div>"
        for n in range(4)
    )
    markdown = main_text(crowded(f"<h1>Which kettle?</h1>{posts}"))
    for n in range(4):
        assert f"**member{n}**\n\n{OPENING} Part {2 * n}." in markdown


def test_a_product_keeps_its_price():
    price = "<div class='product-price'>€31.50</div>"
    assert "# Tern\n\n€31.50\n\n" in main_text(crowded(f"<h1>Tern</h1>{price}{paragraphs(0)}"))


def test_a_plain_page_keeps_short_and_repeated_paragraphs():
    assert markdown_of("<p>Alpha edition.</p>" * 3) == "\n\n".join(["Alpha edition."] * 3)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("Hello", "Hello"),
        ("<h1>404 ideas</h1><p>Soon.</p><footer>© Tern</footer>", "# 404 ideas\n\nSoon."),
        ("<div class='has-sidebar'><h1>Tern</h1><p>Two litres.</p></div>", "# Tern\n\nTwo litres."),
        ("<h1>Lunch</h1><ul class='menu'><li>Pea soup, €5</ul>", "# Lunch\n\n- Pea soup, €5"),
        (
            "<h1>Terms of use</h1><section id='cookies'><h2>Cookies</h2>None.</section>"
            "<div class='cookie-bar'>We would like to set cookies, if you agree.</div>",
            "# Terms of use\n\n## Cookies\n\nNone.",
        ),
        ("<footer>Only this.</footer>", "Only this."),
        (
            "<nav>" + "<a href='/a'>A</a> " * 9 + "</nav>",
            " ".join(["[A](https://shop.example/a)"] * 9),
        ),
        ("<p>🫖</p>", "🫖"),
        ("<script>a()</script>", ""),
        ("<frameset><frame src='a'></frameset>", ""),
    ],
)
def test_very_short_pages(html, expected):
    assert main_text(html) == expected


def test_blocks_are_cut_at_block_level_tags_only():
    html = "a <b>b</b><div>c<p>d</p>e<hr>f<span><br>g</span></div><a><h2>h</h2>i</a>"
    outline = Dom(html).outline
    assert outline.texts() == ["a b", "c", "d", "e", "f g", "h", "i"]
    div = outline.tags.index("div")
    assert (outline.first_block[div], outline.last_block[div]) == (1, 5)


def test_names_are_split_into_words():
    keys, names = split(["<div mainNav", "", "x post_Descriptions-2 FAQ é"])
    assert keys.tolist() == keys_of(["<div", "main", "nav", "post", "descript", "faq"]).tolist()
    assert np.array_equal(names, [0, 0, 0, 2, 2, 2])


def test_no_word_of_a_role_is_lost_to_another_in_its_slot():
    known = np.unique(keys_of(["", *" ".join(ROLES.values()).split()]))
    vocabulary = Vocabulary(known)
    assert vocabulary.look_up(known).tolist() == list(range(len(known)))
    assert not vocabulary.look_up(keys_of([f"word{n}" for n in range(9999)])).any()


_SOUP = (
    "<p>|<div>|</div>|<table>|<tr>|<td>|</table>|<ul>|<li>|</ul>|<pre>|</pre>|<h1>|<h2>|</h2>|<b>|"
    "<code>|</code>|<a>|</a>|<nav>|<main>|<figure>|<br>|<hr>|<math>|<sup>|<span>|</span>|<th>|"
    "<blockquote>|<caption>|<noscript>|<picture>|Word|12|$|*|`|\\|&nbsp;|字|<a href=/x>|<a href=#>|"
    "<img src=/i alt=i>|<td colspan=3 rowspan=2>|<span class=sr-only>|<div class='post author'>|"
    "<span class=katex>"
)
_PARTS = st.sampled_from([*_SOUP.split("|"), OPENING])


@settings(deadline=None, derandomize=True, database=None, max_examples=150)
@given(st.lists(_PARTS, max_size=60), st.booleans())
def test_any_tag_soup_with_a_sentence_has_main_content(parts, is_crowded):
    html = f"<h1>Tern</h1>{paragraphs(0)}{''.join(parts)}"
    result = reading(crowded(html) if is_crowded else html, formats=("text", "tables", "links"))
    assert OPENING in result.markdown


def test_a_layout_table_is_not_kept_whole_as_a_table_of_data_is():
    menu = "".join(f'<a href="/{n}">Shelf {n}</a><br>' for n in range(6))
    markdown = main_text(
        f'<table><tr><td class="menu">{menu}<td><h1>Kettles</h1>{paragraphs(0)}</table>'
    )
    assert markdown.startswith("# Kettles")
    assert "Shelf" not in markdown
