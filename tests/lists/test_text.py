import codecs
import csv
import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from batchscraper.lists.formats import read_entries
from batchscraper.lists.layout import Layout
from batchscraper.model.entry import Entry

A, B = "https://shop.example/a", "https://shop.example/b"


def urls(entries):
    return [entry.url for entry in entries]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_keeps_line_numbers_and_bad_entries(read, end):
    lines = ["# kettles", "<<< ask sales >>>", "", f"  {A}#top ", "a\x00b", "shop.example"]
    assert read(end.join(lines), "list.txt") == [
        Entry(2, "<<< ask sales >>>"),
        Entry(4, f"{A}#top"),
        Entry(5, "a\x00b"),
        Entry(6, "shop.example"),
    ]


@pytest.mark.parametrize(
    ("name", "heading"),
    [("l.txt", ""), ("l.txt", "URL\n"), ("l.csv", "url\n"), ("l.csv", "Seite\n")],
)
def test_in_one_column_commas_belong_to_the_url(read, name, heading):
    written = [f"{A}/@1.5,2.5;z", f"{B}/@3.5,4.5;z"]
    assert urls(read(heading + "\n".join(written), name)) == written


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.encode("cp1252"),
        lambda text: gzip.compress(text.encode()),
    ],
)
@pytest.mark.parametrize("note", ["Crème brûlée", "£5.99"])
def test_encodings(read, encode, note):
    assert read(encode(f"url,note\n{A},{note}\n")) == [Entry(2, A, input={"note": note})]


def test_a_cyrillic_code_page(read):
    entries = read(f"url;name\n{A};Чайник эмалированный\n".encode("cp1251"))
    assert entries[0].input == {"name": "Чайник эмалированный"}


def test_a_guessed_code_page_is_named_and_can_be_given(read, refusal, batchscraper, site, tmp_path):
    polish = f"url;kolor\n{site.url('/a')};żółty\n"
    for saved in ("utf-8-sig", "cp1250"):
        assert read(polish.encode(saved), encoding="cp1250")[0].input == {"kolor": "żółty"}
    assert "not in the encoding utf-8" in refusal(polish.encode("cp1250"), encoding="utf-8")
    assert "guessed: windows-1252" in batchscraper("run", "list.csv").stdout
    assert "guessed" not in batchscraper("check", "list.csv", "--encoding", "cp1250").stdout
    assert "Bad option encoding" in batchscraper("check", "list.csv", "--encoding", "hex").stdout


def test_csv_as_a_european_excel_saves_it(read):
    saved = f'\ufeffurl;sku;note\r\n{A};00417;"red; large"\r\n{B}?size=1,5;00418;\r\n;;\r\n'
    assert read(saved) == [
        Entry(2, A, input={"sku": "00417", "note": "red; large"}),
        Entry(3, f"{B}?size=1,5", input={"sku": "00418", "note": ""}),
    ]


@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", ", "])
@pytest.mark.parametrize("heading", ["url", "Product URL", "Seite"])
@pytest.mark.parametrize(
    "above", ["", "Kettles\n", "Links\n", "Kettles~\n~\n", "Exported~2024-01-31\n\n", "# by Ann\n"]
)
def test_titles_delimiters_and_headings(read, name, delimiter, heading, above):
    saved = f"{above}sku~{heading}\n007~{A}\n\n008~{B}\n".replace("~", delimiter)
    first = above.count("\n") + 2
    assert read(saved, name) == [
        Entry(first, A, input={"sku": "007"}),
        Entry(first + 2, B, input={"sku": "008"}),
    ]


def test_a_declared_delimiter(read):
    assert read(f"sep=^\nurl^n\n{A}^1,5\n") == [Entry(3, A, input={"n": "1,5"})]


@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
def test_no_header(read, name):
    assert read(f"#7,{A}\n#8,{B}\n", name) == [
        Entry(1, A, input={"column 1": "#7"}),
        Entry(2, B, input={"column 1": "#8"}),
    ]


@pytest.mark.parametrize(
    ("saved", "first"),
    [
        (f"url,n\ntbd,1\n{A},2", "tbd"),
        (f"Seite,n\ntbd,1\n{A},2", "tbd"),
        (f"Seite,n\n,1\n{A},2", ""),
        (f"htp://x,1\n{A},2", "htp://x"),
        (f"Seite,n\nno link,1\n{A},2", "no link"),
        (f"<<< ask sales >>>\n{A}", "<<< ask sales >>>"),
        (f"tbd,1\n{A},2", "tbd"),
    ],
)
def test_a_bad_first_entry_is_not_taken_for_a_header(read, saved, first):
    assert urls(read(saved)) == [first, A]


@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("first", "others"),
    [
        ("Kettle~~red", "Teapot~{}~blue"),
        ("Home page kit~~red", "Teapot~{}~blue"),
        ("Kettle~n/a~red", "Teapot~{}~blue"),
        ("K-1~Kettle~", "T-2~Teapot~{}"),
        ("K-1~Kettle", "T-2~Teapot~{}"),
        ("K-1~~Kettle~red", "T-2~{}~Teapot~"),
        ("jane~Kettle~", "jane.doe~Teapot~{}"),
    ],
)
def test_a_first_row_without_its_link_is_an_entry(read, name, delimiter, first, others):
    saved = "\n".join([first, *map(others.format, (A, B, A))]).replace("~", delimiter)
    entries = read(saved, name)
    assert [entry.line for entry in entries] == [1, 2, 3, 4]
    assert urls(entries)[1:] == [A, B, A]
    assert all(column.startswith("column ") for entry in entries for column in entry.input)


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize(
    ("written", "cell"),
    [
        ('"Big" kettle', '"Big" kettle'),
        ('"Big" and "small"', '"Big" and "small"'),
        ('"Big~ red" kettle', '"Big~ red" kettle'),
        ('The "Big" one', 'The "Big" one'),
        ('"""Big"" kettle"', '"Big" kettle'),
        (' "Big~ red" ', "Big~ red"),
    ],
)
def test_quotes_are_text_unless_they_enclose_the_cell(read, delimiter, written, cell):
    saved = f'name~url~note\n{written}~{A}~"a~b"\n{written}~{B}~\n{written.strip()}~{A}~"c\nd"'
    cell = cell.replace("~", delimiter)
    assert [
        (entry.url, *entry.input.values()) for entry in read(saved.replace("~", delimiter))
    ] == [
        (A, cell, f"a{delimiter}b"),
        (B, cell, ""),
        (A, cell, "c\nd"),
    ]


def test_custom_id_and_eligible(read):
    saved = f"URL,Custom ID,Eligible\n{A},007,FALSE\n{A},,yes\n{B},x,\n{B},y,0\n"
    assert read(saved) == [
        Entry(2, A, "007", False),
        Entry(3, A),
        Entry(4, B, "x"),
        Entry(5, B, "y", False),
    ]


def test_an_unclear_eligible_is_not_guessed(refusal):
    assert "line 2 has 'maybe' under eligible" in refusal(f"url,eligible\n{A},maybe\n")


def test_no_cell_is_lost_to_a_repeated_blank_or_missing_heading(read):
    assert [entry.input for entry in read(f"url,n,n,\n{A},1,2,3,4\n{B}\n")] == [
        {"n": "1", "n (2)": "2", "column 4": "3", "column 5": "4"},
        {"n": "", "n (2)": ""},
    ]


def test_two_url_columns_need_a_choice(read, refusal):
    saved = f"product,image\n{A},{B}\n"
    assert "'product', 'image'; name one with url_column" in refusal(saved)
    assert urls(read(saved, url_column="Image")) == urls(read(saved, url_column="2")) == [B]
    assert "no column 'photo', only 'product', 'image'" in refusal(saved, url_column="photo")


@pytest.mark.parametrize(
    "saved",
    [
        f"final_url,url\n{B},{A}",
        f"Address,Canonical Link\n{A},{B}",
        f"owner,mail,file,shop\njane.doe,j@shop.example,a.pdf,{A}",
        f"product.url,product.name\n{A},Kettle",
    ],
)
def test_the_url_column_is_found(read, saved):
    assert urls(read(saved)) == [A]


def test_a_queue_file_is_a_list(read):
    saved = (
        "\ufeffurl,custom_id,note,batchscraper.status,batchscraper.detail\r\n"
        f"ask sales,a1,'=1+1,rejected,{B}\r\n"
    )
    assert read(saved) == [Entry(2, "ask sales", "a1", input={"note": "=1+1"})]


def test_a_cell_may_span_lines(read):
    entries = read(f'url,note\n{A},"one\n{B}"\n{B},5" nail\n')
    assert entries == [
        Entry(2, A, input={"note": f"one\n{B}"}),
        Entry(4, B, input={"note": '5" nail'}),
    ]


@pytest.mark.parametrize("rest", ["plain", '"quoted"'])
def test_an_open_quote_swallows_no_entries(refusal, rest):
    assert "quote opened on line 2" in refusal(f'url,note\n{A},"one\n{B},{rest}\n')


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no entries"),
        ("# later\n\n", "no entries"),
        ("url,name\n", "no entries"),
        ("url\n", "no entries"),
        ("sku,name\n1,Kettle\n", "no column holds URLs"),
        (bytes(range(256)) * 4, "not text"),
        (b"%PDF-1.7\n", "a PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "password-protected"),
        (gzip.compress(A.encode(), mtime=0)[:-6], "cut short"),
        ("<!DOCTYPE html><html><body>Sign in", "a web page"),
    ],
)
def test_refusals_name_their_cause(refusal, content, cause):
    assert cause in refusal(content)


@settings(
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    st.lists(st.text('ab,;|\t"\n #é', max_size=8).map(str.strip), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_what_a_csv_writer_wrote_is_read_back(read, notes, delimiter):
    saved = io.StringIO()
    rows = [["url", "note"], *([f"{A}?n={n},5", note] for n, note in enumerate(notes))]
    csv.writer(saved, delimiter=delimiter).writerows(rows)
    assert [[entry.url, entry.input["note"]] for entry in read(saved.getvalue())] == rows[1:]


@pytest.mark.parametrize(
    "saved",
    [
        f"```text\n{A}\n{B}\n{A}\n```\n",
        f"{A},\n{B},\n{A}\n",
        f"{A} # red\n{B}\t\n{A}\n",
        f"```csv\nurl,n\n{A},1\n{B},2\nurl,n\n{A},3\n```",
    ],
)
def test_pasted_and_joined_lists(read, saved):
    assert urls(read(saved, "list.txt")) == [A, B, A]


@pytest.mark.parametrize(
    ("saved", "is_said"),
    [
        (f"{A},Kettle,5\n{B},Teapot,7", True),
        (f"{A};Kettle", True),
        (f"url,name\n{A},Kettle\n{B},Teapot", False),
        (f"url\n{A}/1,5\n{B}/2,5", False),
        (f"{A}/1,5\n{A}\n{B}", False),
        (f"{A},\n{B},\n{A}", False),
    ],
)
def test_rows_that_are_read_as_one_url_are_said_to_be(saved, is_said):
    list(read_entries(io.BytesIO(saved.encode()), "", None, layout := Layout()))
    assert ("part of the URL, as on line 1" in layout.warning) == is_said
