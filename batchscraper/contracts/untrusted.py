"""Contracts from callers of a service: no files, no code, and a bounded cost per page."""

import json
import re
from collections.abc import Iterator
from typing import Any

from batchscraper.contracts.assembly import build_definition
from batchscraper.contracts.declaration import Declaration, DeclarationError, FieldDeclaration
from batchscraper.contracts.declared_actions import fills
from batchscraper.contracts.definition import Definition
from batchscraper.contracts.patterns import matcher
from batchscraper.model.errors import InputError

MAX_CHARACTERS = 32_000
MAX_DEPTH = 12
MAX_FIELDS = 200
MAX_SELECTORS = 400
MAX_SELECTOR_CHARACTERS = 500

_LITERAL = re.compile(r""""[^"]*"|'[^']*'""")
# Within a predicate, each of these walks the page again for every element.
_PAGE_WALK = re.compile(
    r"(?<![\w.*)\]/-])/|\b(?:and|or|div|mod)\s*/|\.\.|\b(?:following|preceding|ancestor|parent)"
    r"(?:-or-self)?::"
)
_XPATH_REGEX = re.compile(r"\b(?:re:[\w-]+|matches|replace|tokenize|str:padding)\s*\(")


def build_untrusted_definition(table: Any) -> Definition:
    """The definition of a caller's contract. Raises InputError if it is bad or too costly."""
    try:
        _check_table(table)
        declared = Declaration.parse(table)
        if any(map(fills, declared.actions.values())):
            raise DeclarationError("actions: give steps with fill_input in the request's actions")
        fields = [
            pair for t in (declared.fields, *declared.sites.values()) for pair in _with_members(t)
        ]
        if len(fields) > MAX_FIELDS:
            raise DeclarationError(f"fields: there are over {MAX_FIELDS}")
        if sum(_check_selectors(key, field) for key, field in fields) > MAX_SELECTORS:
            raise DeclarationError(f"fields: there are over {MAX_SELECTORS} selectors")
        return build_definition(declared, "custom")
    except DeclarationError as error:
        raise InputError(f"Bad contract: {str(error).rstrip('.')}.") from None


def _check_table(table: Any) -> None:
    """What must hold before anything in the table is compiled."""
    if not isinstance(table, dict):
        raise DeclarationError("it must be an object")
    if "python" in table:
        raise DeclarationError("python: code is accepted only from a local file")
    if isinstance(table.get("schema"), str):
        raise DeclarationError("schema: give the schema itself, not a path")
    tables = _nested_tables(table)
    text = json.dumps(table, ensure_ascii=False, default=str)
    if re.search("[\ud800-\udfff]", text):
        raise DeclarationError("it holds half of a surrogate pair, which is not text")
    if len(text) > MAX_CHARACTERS:
        raise DeclarationError(f"it is over {MAX_CHARACTERS} characters")
    for part in tables:
        _check_linear_time(part)


def _nested_tables(table: dict[str, Any]) -> list[dict[str, Any]]:
    """The table and every table inside it."""
    level: list[Any] = [table]
    tables = []
    for _ in range(MAX_DEPTH):
        tables += [part for part in level if isinstance(part, dict)]
        members = (part.values() if isinstance(part, dict) else part for part in level)
        level = [member for group in members for member in group if isinstance(member, dict | list)]
    if level:
        raise DeclarationError(f"it is nested over {MAX_DEPTH} levels deep")
    return tables


def _check_linear_time(table: dict[str, Any]) -> None:
    # A few references can describe a check that never ends.
    if any(isinstance(table.get(key), str) for key in ("$ref", "$dynamicRef", "$recursiveRef")):
        raise DeclarationError("schema: write the schema out, without $ref")
    if isinstance(table.get("regex"), str):
        try:
            matcher(table["regex"])
        except ValueError as error:
            raise DeclarationError(f"regex: {error}") from None


def _with_members(fields: dict[str, FieldDeclaration]) -> Iterator[tuple[str, FieldDeclaration]]:
    for key, field in fields.items():
        yield key, field
        for member, sub in field.fields.items():
            if sub.fields:
                raise DeclarationError(f"fields.{key}.fields.{member}: groups cannot be nested")
            yield f"{key}.fields.{member}", sub


def _check_selectors(key: str, field: FieldDeclaration) -> int:
    selectors = [*field.css, *field.xpath, *field.structured, *field.json_paths]
    if any(len(selector) > MAX_SELECTOR_CHARACTERS for selector in selectors):
        raise DeclarationError(f"fields.{key}: over {MAX_SELECTOR_CHARACTERS} characters")
    for expression in field.xpath:
        bare = _LITERAL.sub("''", expression)
        if _XPATH_REGEX.search(bare):
            raise DeclarationError(f"fields.{key}.xpath: use the key regex for patterns")
        if any(_PAGE_WALK.search(p) or p.count("//") > 1 for p in _predicates(bare)):
            raise DeclarationError(
                f"fields.{key}.xpath: a predicate may look at its element, and once below it"
            )
    return len(selectors)


def _predicates(expression: str) -> Iterator[str]:
    """The outermost [...] parts."""
    depth = start = 0
    for position, character in enumerate(expression):
        if character == "[":
            start = start if depth else position
            depth += 1
        elif character == "]":
            depth -= 1
            if not depth:
                yield expression[start:position]
