import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from batchscraper.export.chunks import pieces_by_id
from batchscraper.export.chunks.sections import split_markdown
from tests.support.runs import read_jsonl
from tests.support.site import Reply, article, redirect

WORDS = ["mill", "weir", "sluice", "gauge", "wheel", "pond", "grain", "axle", "flood", "meadow"]


def paragraphs(count, seed=0):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=rng.randint(15, 50))) + "." for _ in range(count)]


def texts(markdown, size):
    return [piece.text for piece in split_markdown(markdown, size)]


def test_chunks_follow_sections():
    markdown = (
        "Intro.\n\n# Mill\n\n## The **wheel**\n\nOak.\n\n```sh\n# no heading\n\nls\n```\n\n"
        "### [Axle](https://a.example/)\n\nIron.\n\n## Empty\n\n## Weir\n\nStone."
    )
    assert [(piece.headings, piece.text) for piece in split_markdown(markdown, 2000)] == [
        ((), "Intro."),
        (
            ("Mill", "The wheel"),
            "# Mill\n\n## The **wheel**\n\nOak.\n\n```sh\n# no heading\n\nls\n```",
        ),
        (("Mill", "The wheel", "Axle"), "### [Axle](https://a.example/)\n\nIron."),
        (("Mill", "Empty"), "## Empty"),
        (("Mill", "Weir"), "## Weir\n\nStone."),
    ]


def test_a_section_goes_on_over_the_pages_of_a_pdf():
    markdown = "<!-- page 1 -->\n\n# Mill\n\nOak.\n\n<!-- page 2 -->\n\n<!-- page 3 -->\n\nIron."
    assert list(split_markdown(markdown, 2000)) == [
        (("Mill",), 1, "# Mill\n\nOak."),
        (("Mill",), 3, "Iron."),
    ]


def test_a_long_table_repeats_its_header():
    head, rows = ["| Part | Count |", "| --- | --- |"], [f"| Bolt {n} | {n} |" for n in range(90)]
    parts = [text.split("\n") for text in texts("\n".join(head + rows), 300)]
    assert len(parts) > 5
    assert all(part[:2] == head for part in parts)
    assert [row for part in parts for row in part[2:]] == rows


def test_long_code_is_fenced_in_each_part_and_short_code_is_whole():
    functions = [f"def f{n}():\n    return {n}" for n in range(40)]
    parts = texts("```python\n" + "\n\n".join(functions) + "\n```", 200)
    assert all(part.startswith("```python\n") and part.endswith("\n```") for part in parts)
    assert all(any(function in part for part in parts) for function in functions)
    short = "```\n" + "\n\n".join(functions[:6]) + "\n```"
    assert any(short in part for part in texts("\n\n".join([*paragraphs(3), short]), 200))


@pytest.mark.parametrize("glue", ["\n\n", " ", "\n- "], ids=["paragraphs", "sentences", "items"])
def test_an_edit_at_the_top_of_a_long_section_keeps_the_later_ids(glue):
    for seed in range(20):
        added, *body = paragraphs(200, seed)
        before = list(pieces_by_id("url", glue.join(body), 1000))
        after = pieces_by_id("url", glue.join([added, *body]), 1000)
        assert len(before) > 30
        assert set(before[4:]) <= set(after)


def test_an_id_is_of_the_url_the_headings_and_the_text():
    ids = set(
        pieces_by_id("a", "# A\n\n## Note\n\nSame.\n\n## Note\n\nSame.\n\n## Note\n\nSame.", 99)
    )
    assert len(ids) == 2  # the first note has the top heading in its text
    assert ids.isdisjoint(pieces_by_id("b", "# A\n\nx\n\n## Note\n\nSame.", 99))
    assert ids.isdisjoint(pieces_by_id("a", "# B\n\nx\n\n## Note\n\nSame.", 99))
    assert ids & set(pieces_by_id("a", "# A\n\nx\n\n## Note\n\nSame.", 99))


PARTS = [
    "# ",
    "```",
    "\n",
    "\n\n",
    "| a | b |\n| --- | --- |\n",
    "| ",
    " ",
    ". ",
    "- ",
    "7",
    "7" * 130,
]


@given(st.lists(st.sampled_from(PARTS), max_size=80).map("".join))
def test_no_chunk_is_too_long_or_blank_and_no_text_is_lost(markdown):
    parts = texts(markdown, 100)
    assert all(part.strip() and len(part) <= 100 for part in parts)
    assert "".join(parts).count("7") >= markdown.count("7")


def test_a_run_writes_the_chunks_of_each_valid_page_once(crawl, site, tmp_path):
    more = "<h2>Care</h2>" + "".join(f"<p>{text}</p>" for text in paragraphs(8))
    site.routes |= {"/a": article(extra=more), "/old": redirect("/a"), "/gone": Reply("", 404)}
    lines = [f"{site.url(path)},kettles" for path in ("/a", "/a?utm_source=x", "/old", "/gone")]
    (urls := tmp_path / "list.csv").write_text("\n".join(["url,shelf", *lines]))
    out = crawl(str(urls), formats="chunks", chunk_size=400)
    chunks, row = read_jsonl(out.path / "chunks.jsonl"), out.rows[0]
    assert len({chunk["id"] for chunk in chunks}) == len(chunks) > 4
    assert max(len(chunk["text"]) for chunk in chunks) <= 400
    assert " ".join(chunk["text"] for chunk in chunks).split() == row["markdown"].split()
    assert {key: chunks[-1][key] for key in chunks[-1].keys() - {"id", "text"}} == {
        "url": site.url("/a"),
        "line": row["line"],
        "title": row["title"],
        "headings": ["Enamel kettle", "Care"],
        "page": None,
        "input": {"shelf": "kettles"},
    }
    crawl(str(urls))
    assert not (out.path / "chunks.jsonl").exists()  # it would be another batch's
