import pytest

from tests.extract.fields.pages import html, parsed

HEAD = 'CONTRACT = {"fields": {"name": {}, "cost": {"type": "price", "required": False}}}\n'


def run(tmp_path, statement):
    file = tmp_path / "shop.py"
    file.write_text(f"{HEAD}def parse(page):\n    {statement}\n", encoding="utf-8")
    return parsed(html("<h1>Kettle</h1>"), str(file))


def test_returned_text_is_read_by_the_fields_type(tmp_path):
    found = run(tmp_path, 'return {"name": page.document.select_one("h1").text, "cost": "4,50 €"}')
    assert found.data == {"name": "Kettle", "cost": 4.5}
    assert found.sources["name"] == "python parse"


def test_the_data_is_plain_json(tmp_path):
    found = run(tmp_path, r'return {"name": "a\ud800", "cost": float("nan"), "id": 2**64}')
    assert found.data == {"name": "a\ufffd", "cost": None, "id": str(2**64)}


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("return 1 / 0", "shop.py, line 3: ZeroDivisionError"),
        ("raise SystemExit(1)", "shop.py, line 3: SystemExit"),
        ("return [1]", "parse returned list, not a dict"),
        ('return {"name": page.document}', "Document is not JSON"),
    ],
)
def test_a_failing_function_is_a_parse_error(tmp_path, statement, message):
    found = run(tmp_path, statement)
    assert (found.outcome.reason, found.outcome.queue) == ("parse_error", "parsing")
    assert message in found.errors[0]["message"]
    assert found.data == {"name": None, "cost": None}
