import re
from functools import reduce

import pytest

from batchscraper.contracts import contract_from_declaration
from batchscraper.model.errors import InputError


def field(**keys):
    return {"fields": {"a": keys}}


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ([], "must be an object"),
        ({"python": "a.py"}, "only from a local file"),
        ({"schema": "a.json"}, "not a path"),
        ({"extends": "a.toml"}, "extends: "),
        ({"schema": {"properties": {"a": {"$ref": "#"}}}}, "without $ref"),
        ({"fields": {f"f{n}": "p" for n in range(201)}}, "over 200"),
        ({"description": "x" * 40_000}, "over 32000 characters"),
        (reduce(lambda inner, _: {"schema": inner}, range(5000), {}), "levels deep"),
        (field(css=["p"] * 401), "over 400 selectors"),
        (field(css="p", regex="((a{1000}){1000}){1000}"), "regex: "),
        (field(xpath="//*[count(//*) > 1]"), "a predicate may"),
        (field(xpath="//*[re:test(., 'a')]"), "use the key regex"),
        (field(css="p", default=float("nan")), "default"),
        (field(css="ul", fields={"b": {"css": "li", "fields": {"c": "b"}}}), "cannot be nested"),
    ],
)
def test_files_code_and_unbounded_work_are_refused(declaration, message):
    with pytest.raises(InputError, match=re.escape(message)):
        contract_from_declaration(declaration)


def test_everyday_declarations_pass():
    xpaths = ['//th[.="a/b"]/following-sibling::td', "//li[.//b and a/@href][1]"]
    contract = contract_from_declaration(field(xpath=xpaths, description="The code."))
    assert (contract.name, contract.fields, contract.required) == ("custom", ("a",), ("a",))
