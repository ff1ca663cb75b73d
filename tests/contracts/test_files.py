import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from batchscraper.contracts import load_contract, restore_contract
from batchscraper.model.errors import InputError

FILES = {
    "shop.toml": 'python = "code.py:book"\nschema = "row.json"\n[fields]\ntitle = "h1.größe"\n',
    "code.py": "def book(page):\n    return {}\n",
    "row.json": '{"properties": {"pages": {"type": "integer"}},\n"required": ["title"]}',
}


def write(folder, files, encoding="utf-8", newline="\n"):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding=encoding, newline=newline)
    return str(folder / next(iter(files)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_stored_text_is_the_same_wherever_and_however_the_files_are_saved(tmp_path, encoding):
    clean = load_contract(write(tmp_path / "a", FILES))
    assert load_contract(write(tmp_path / "b", FILES, encoding, "\r\n")).stored == clean.stored
    restored = restore_contract(clean.stored)
    assert (restored.name, restored.fields, restored.required) == (
        "shop",
        ("title", "pages"),
        ("title",),
    )
    assert restored.definition["function"]["source"] == FILES["code.py"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[fields]\na = h1", "line 2"),
        ('[fields]\na = {regex = "\\d"}', "'single quotes'"),
        ('[feilds]\na = "h1"', "unknown key feilds; did you mean fields?"),
        ('[fields]\na = {css = "h1", type = "money"}', "fields.a.type: "),
        ('[fields]\na = "h1["', "fields.a.css: "),
        ('[fields]\na = "//h1"', "write an XPath under xpath"),
        ('[fields]\na = {xpath = "//h1["}', "fields.a.xpath: "),
        ('[fields]\na = {regex = "("}', "fields.a.regex: "),
        ('[fields]\na = {json = "a[x"}', "fields.a.json: "),
        ('[fields]\na = {type = "number", default = "x"}', "fields.a.default: "),
        ('extends = "product"\n[fields]\nprice = {type = "text"}', "fields.price.type: "),
        ('extends = "product"\n[rules]\nprize = {min = 1}', "rules.prize: "),
        ('extends = "product"\n[rules]\nprice = {max = "cap"}', "no field cap"),
        ('extends = "product"\n[rules]\ntitle = {pattern = "(?=a)"}', "rules.title.pattern: "),
        ('extends = "product"\n[sites."a.example"]\nprize = "p"', "sites.a.example.prize: "),
        ('extends = "product"\n[sites.a.example]\nprice = "p"', '[sites."shop.example"]'),
        ('extends = "product"\nmax_age = "soon"', "max_age: "),
        ("[fields]\na = “h1”", '"straight quotes"'),
        ('[fields]\na = "h1"\nask_model = true', "move ask_model to the top"),
        ('[fields]\na = "p"\n[rules]\na = {max = 5}', "rules.a.max: a value of the type text"),
        ('[fields.a]\ncss = "p"\nfields.b = "b"\n[rules]\n"a.b" = {min = 1}', "rules.a.b.min: "),
        ('extends = "product"\n[rules]\nprice = {max = "2024-01-01"}', "write a number"),
        ('python = "gone.py"', "gone.py: it cannot be read"),
        ("", "name at least one field"),
    ],
)
def test_a_bad_file_names_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_contract(write(tmp_path, {"shop.toml": text}))


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"properties": {"a": {"type": "text"}}}, "properties.a.type"),
        ({"properties": {"a": {"$ref": "http://127.0.0.1:9/a.json"}}}, "nothing is fetched"),
        ({"properties": {"a": {}}, "$ref": "#"}, "leads back to itself"),
        ({"type": "array"}, 'must be "object"'),
    ],
)
def test_a_bad_schema_names_the_place(tmp_path, schema, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_contract(write(tmp_path, {"row.json": json.dumps(schema)}))


def test_a_schemas_own_references_are_followed(tmp_path):
    count = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    schema = {"$defs": {"n": count}, "properties": {"a": {"$ref": "#/$defs/n"}}}
    contract = load_contract(write(tmp_path, {"row.json": json.dumps(schema)}))
    assert contract.definition["fields"]["a"]["shape"] == {"type": "integer", "nullable": True}
    assert contract.validate({"a": "x"}, 0)[0].reason == "schema_violation"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\ndef parse(page:\n", "shop.py, line 2: SyntaxError"),
        ("import no_such_module", "line 1: ModuleNotFoundError"),
        ("x = 1", "no function parse(page)"),
        ("def parse(page): ...", "CONTRACT = "),
    ],
)
def test_a_bad_module_names_the_place(tmp_path, source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_contract(write(tmp_path, {"shop.py": source}))


def test_a_file_in_a_legacy_encoding_is_refused_with_its_line(tmp_path):
    with pytest.raises(InputError, match="line 4 is not UTF-8"):
        load_contract(write(tmp_path, FILES, "cp1252"))


def test_an_unknown_name_lists_the_built_ins():
    with pytest.raises(InputError, match="page, article, product"):
        load_contract("products")


def test_the_contracts_in_the_manual_load(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "contracts.md").read_text(encoding="utf-8")
    examples = re.findall(r"```(toml|python|json)\n(.*?)```", manual, re.DOTALL)
    assert len(examples) >= 3
    for kind, text in examples:
        assert load_contract(write(tmp_path, {f"a.{kind.replace('python', 'py')}": text})).fields


def test_a_reader_starts_without_the_validators():
    code = "import sys, batchscraper.extract.fields\n"
    code += "print({'jsonschema', 'pydantic'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
