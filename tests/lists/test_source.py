import gzip
import io
import sys

import pytest

from batchscraper.lists.source import open_list
from batchscraper.model.entry import Entry
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options

A, B = "https://shop.example/a", "https://shop.example/b"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (f"{A},{B}", [A, B]),
        (f" {A}, {B}\n nonsense ", [A, B, "nonsense"]),
        (f"{A}?size=1,5", [f"{A}?size=1,5"]),
        ("shop.example www.b.example/a.txt", ["shop.example", "www.b.example/a.txt"]),
        ("localhost:8000/a", ["localhost:8000/a"]),
        ("shop.example/a.html", ["shop.example/a.html"]),
        (f"{A}\udce9", [f"{A}\ufffd"]),
        pytest.param(f"{A} " * 1000, [A] * 1000, id="longer than a path"),
    ],
)
def test_inline(written, expected):
    with open_list(Options.model_construct(urls=written)) as urls:
        assert [entry.url for entry in urls] == expected
        assert (urls.name, urls.source) == (f"inline-{urls.digest[:8]}", urls.digest)


@pytest.mark.parametrize(
    "name",
    [
        "urls.txt",
        "lists/a.csv",
        "urls",
        "my urls.xlsx",
        "a.b/c.csv",
        "../u",
        r"C:\u.txt",
        "urls.cvs",
    ],
)
def test_a_mistyped_file_name_is_no_host(name):
    with pytest.raises(InputError, match="no such file"):
        open_list(Options(urls=name))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "No list"),
        ({"urls": A, "urls_from": B}, "not both"),
        ({"urls": "."}, "a folder"),
        ({"urls_from": "urls.txt"}, "a file goes in urls"),
    ],
)
def test_refusals_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        open_list(Options(**options))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"n,url\n1,{A}\n".encode())))
    with open_list(Options(urls="-")) as urls:
        assert list(urls) == [Entry(2, A, input={"n": "1"})]
        assert urls.name == f"stdin-{urls.digest[:8]}"


@pytest.mark.parametrize(
    ("file", "name"), [("books.csv.gz", "books"), ("Bücher 2.txt", "Bücher 2"), ("...txt", "list")]
)
def test_a_file_names_its_list(tmp_path, file, name):
    (tmp_path / file).write_text(A)
    with open_list(Options(urls=file)) as urls:
        assert (urls.name, urls.source) == (name, str((tmp_path / file).resolve()))


def test_entries_outlast_a_change_of_the_file(tmp_path):
    written = [f"{A}/{n}" for n in range(20_000)]
    (tmp_path / "l.txt").write_text("\n".join(written))
    with open_list(Options(urls="l.txt")) as urls:
        (tmp_path / "l.txt").write_text(B)
        assert [(a.url, b.url) for a, b in zip(urls, urls, strict=True)] == [
            (u, u) for u in written
        ]
        assert urls.count == len(written)


def test_the_digest_follows_the_entries_and_not_the_bytes(tmp_path):
    def digest(content):
        (tmp_path / "l.csv").write_text(content, "utf-8")
        with open_list(Options(urls="l.csv")) as urls:
            return urls.digest

    assert digest(f"url,n\n{A},1") == digest(f"\ufeffurl;n\n{A};1\n") != digest(f"url,n\n{A},2")


@pytest.mark.parametrize("before", ["", f"{A} https://other.example "])
@pytest.mark.parametrize(
    ("url", "granted"),
    [
        ("http://127.0.0.2:8000/a", {"127.0.0.2"}),
        ("'HTTP://ann:pw@LocalHost/a'", {"127.0.0.1", "::1"}),
        ('"http://127.0.0.2"', {"127.0.0.2"}),
        ("http://[::1]:80?a", {"::1"}),
        ("10.0.0.7:81", {"10.0.0.7"}),
        ("http://[fe80::1]/", set()),
        ("http://10.0.0.7@shop.example/10.0.0.8", set()),
        ("http://10.0.0.7.shop.example/", set()),
    ],
)
def test_a_local_list_grants_the_private_addresses_that_it_names(before, url, granted):
    with open_list(Options(urls=before + url)) as urls:
        assert urls.granted == granted


@pytest.mark.parametrize(
    ("written", "several"),
    [
        (f"{A} nonsense HTTP://Shop.example:81/", False),
        ("https://shop.example https://shop.example.org", True),
        (f"{A} https://bücher.example/", True),
    ],
)
def test_several_hosts(written, several):
    with open_list(Options(urls=written)) as urls:
        assert urls.has_several_hosts is several


def test_five_million_entries_and_more_are_refused(refusal):
    assert "more than 5,000,000 entries" in refusal(b"a.bc\n" * 5_100_000, "l.txt")


def test_the_limit_counts_entries_and_not_lines(read, refusal, monkeypatch):
    monkeypatch.setattr("batchscraper.lists.spool.MAX_ENTRIES", 2)
    assert len(read(f"url\n{A}\n\n{B}\n")) == 2
    assert "split it" in refusal(f"{A}\n" * 3)


def test_gzip_is_bounded(refusal, monkeypatch):
    monkeypatch.setattr("batchscraper.lists.formats.MAX_UNPACKED_BYTES", 1_000_000)
    assert "unpacked file is over 1 MB" in refusal(gzip.compress(b"\n" * 2_000_000))


@pytest.mark.parametrize("start", ["", "<urlset><url><loc>", "<urlset><!--"])
def test_an_endless_line_or_element_is_refused(refusal, start):
    assert "over 16 MB" in refusal(start + "a" * 17_000_000)
