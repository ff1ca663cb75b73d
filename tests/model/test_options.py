import json
from importlib.resources import files
from pathlib import Path

import pytest

from batchscraper.model.errors import InputError
from batchscraper.model.options import OPTIONS, Options
from batchscraper.model.reasons import REASON_NAMES, REASONS
from batchscraper.model.row import ROW_KEYS


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("delay", "-1"), ("delay", "nan"), ("timeout", "0"), ("per_host", "1.5"), ("lane", "fast"),
        ("formats", "pdf"), ("ramp", "100,20"), ("min_valid_rate", "80"), ("shard", "0/2"),
        ("allow_private", "intranet"), ("resume", "maybe"), ("user_agent", "a\r\nX: 1"),
        ("header", "s3cret"), ("header", "Host: s3cret"), ("header", "X: s3cret\rY: 1"),
        ("proxy", "socks5://a:s3cret@127.0.0.1"), ("max_pages", "0"),
    ],
)  # fmt: skip
def test_a_malformed_option_is_named_and_no_secret_is_repeated(name, value):
    with pytest.raises(InputError, match=f"Bad option {name}") as refusal:
        Options.parse({name: value})
    assert "s3cret" not in str(refusal.value)


def test_headers_may_name_their_host():
    lines = "Cookie: a=b: c\nShop.test=Authorization: Bearer x=\n127.0.0.1:80=X-A:1\n[::1]=X-B: 2"
    assert Options.parse({"header": lines}).headers == [
        (None, "Cookie", "a=b: c"),
        ("shop.test", "Authorization", "Bearer x="),
        ("127.0.0.1", "X-A", "1"),
        ("::1", "X-B", "2"),
    ]


def test_the_published_schema_has_the_rows_keys_and_reasons():
    schema = json.loads(files("batchscraper.model").joinpath("row.schema.json").read_text())
    assert tuple(schema["required"]) == tuple(schema["properties"]) == ROW_KEYS
    published = [case["properties"] for case in schema["oneOf"]]
    assert {case["status"]["const"]: case["reason"]["enum"] for case in published} == {
        status: list(reasons) or [None] for status, reasons in REASONS.items()
    }


def test_the_docs_name_every_option_and_reason():
    docs = Path(__file__).parents[2] / "docs"
    for page, names in (("options.md", OPTIONS), ("rows.md", REASON_NAMES)):
        text = (docs / page).read_text("utf-8")
        assert [name for name in names if f"`{name}`" not in text] == []
