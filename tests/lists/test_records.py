import json

import pytest

from batchscraper.model.entry import Entry

A, B = "https://shop.example/a", "https://shop.example/b"


@pytest.mark.parametrize("name", ["list.json", "list.jsonl", "list"])
@pytest.mark.parametrize(
    "saved",
    [
        json.dumps([A, B]),
        json.dumps([A, {"url": B}], indent=2),
        json.dumps([{"link": A}, {"Link": B}]),
        json.dumps([[A], [B]]),
        json.dumps({"urls": [A, B], "tags": ["new"]}),
        json.dumps({"next": B, "data": {"items": [{"url": A}, {"url": B}]}}, indent=1),
        f'{{"url": "{A}"}}\n{{"url": "{B}"}}\n',
    ],
)
def test_shapes(read, name, saved):
    assert read(saved, name) == [Entry(1, A), Entry(2, B)]


def test_values_pass_through_as_written(read):
    saved = f'{{"url": "{A}", "custom_id": 7, "eligible": false, "p": 1.50, "t": [1e3, "é", null]}}'
    assert read(saved, "l.json") == [
        Entry(1, A, "7", False, {"p": "1.50", "t": '[1e3, "é", null]'})
    ]


def test_bad_items_are_entries(read):
    entries = read(json.dumps([None, 5, {"name": "x"}, {"url": A}]), "l.json")
    assert [entry.url for entry in entries] == ["", "5", "", A]


def test_a_broken_line_is_one_bad_entry(read):
    assert read(f'{{"url": \n\n{{"url": "{A}"}}\n', "l.jsonl") == [Entry(1, '{"url":'), Entry(3, A)]


def test_lone_surrogates_are_replaced(read):
    entries = read(json.dumps([{"url": f"{A}\ud800", "n\udc00": "\ud83d"}]), "l.json")
    assert entries == [Entry(1, f"{A}\ufffd", input={"n\ufffd": "\ufffd"})]


def test_an_array_longer_than_the_buffer(read):
    written = [f"{A}/{n}/{'x' * 500}" for n in range(5000)]
    assert [entry.url for entry in read(json.dumps(written, indent=1), "l.json")] == written


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("[]", "no entries"),
        ('{"urls": []}', "no entries"),
        (f'[\n"{A}",\n"{B}"', "line 3 is not valid JSON"),
        (f'["{A}"] ["{B}"]', "after the last ]"),
        (json.dumps({"old": [A], "new": [B]}), "several lists of URLs, 'old', 'new'"),
        (json.dumps([{"shop": A, "image": B}]), "url_column"),
        pytest.param("[" * 200_000, "nested too deeply", id="deep"),
    ],
)
def test_refusals_name_their_cause(refusal, saved, cause):
    assert cause in refusal(saved, "l.json")
