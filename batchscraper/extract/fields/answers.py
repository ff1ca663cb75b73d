"""Fills empty fields from a language model's answers, or writes the question to ask it."""

import json
import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from batchscraper.contracts import Contract
from batchscraper.contracts.definition import Field, Schema
from batchscraper.contracts.rules import preview
from batchscraper.extract.body import whole_body
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.field_reader import MAX_WARNINGS
from batchscraper.extract.fields.grounding import PromptText
from batchscraper.extract.fields.parsed import Parsed
from batchscraper.extract.fields.values import UnreadableError
from batchscraper.extract.markdown import to_markdown
from batchscraper.extract.page import Page
from batchscraper.model.reading import Question

MAX_TEXT_CHARACTERS = 12_000
_MAIN_TEXT_CHARACTERS = 9_000
_MAX_MEMBERS = 200
_LINK = re.compile(r"!?\[([^\[\]]{0,500})\]\([^\s()]{0,2000}\)")
_MARKS = re.compile(r"\\(?=\W)|\*\*")


def use_answers(
    contract: Contract,
    fields: dict[str, Field],
    answers: Mapping[str, Any],
    context: PageContext,
    parsed: Parsed,
) -> None:
    """Fill what `answers` covers, and set `parsed.question` for the fields that remain."""
    built_in = contract.base.fields if contract.base else {}
    exempt = set(contract.required) - set(contract.missing(parsed.data))
    empty = {
        name: fields.get(name) or Field(type=built_in[name])
        for name in contract.model_fields
        if parsed.data[name] in (None, "", []) and name not in exempt
    }
    if not empty:
        return
    shapes = {name: _shape(field) for name, field in empty.items()}
    asked = {name: _answer_schema(shape) for name, shape in shapes.items()}
    keys = {name: sha256(json.dumps([name, asked[name]]).encode()).hexdigest() for name in asked}
    with_links, without_links = _texts(context.page)
    prompt = PromptText(without_links, with_links, context)
    for name, key in keys.items():
        if key in answers:
            value = _grounded(name, answers[key], shapes[name], prompt, parsed)
            if value not in (None, []):
                parsed.clear_warnings(name)
                parsed.put(name, (value, "model"))
            del asked[name]
    if asked:
        text = with_links if '"url"' in json.dumps([shapes[n] for n in asked]) else without_links
        parsed.question = Question(text, _object(asked), {name: keys[name] for name in asked})


def _shape(field: Field) -> Schema:
    """The field in the terms of contracts.shapes, with the keys that say how to read it."""
    shape: Schema = {**field, "nullable": True, **field.get("shape", {})}
    if shape["type"] == "list":
        return shape | {"type": "array", "items": shape | {"type": field.get("of", "text")}}
    if shape["type"] == "group":
        members = {name: _shape(member) for name, member in field["fields"].items()}
        return shape | {"type": "array", "items": {"type": "object", "properties": members}}
    return shape


def _answer_schema(shape: Schema) -> Schema:
    """Every value is asked for as a quotation, whatever its type, so that it can be checked."""
    about = {"description": shape["description"]} if "description" in shape else {}
    if shape["type"] == "array":
        return {"type": "array", "items": _answer_schema(shape["items"]), **about}
    if shape["type"] == "object":
        return _object({name: _answer_schema(sub) for name, sub in shape["properties"].items()})
    return {"type": ["string", "null"], "description": f"({shape['type']})"} | about


def _object(properties: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _grounded(path: str, answer: Any, shape: Schema, prompt: PromptText, parsed: Parsed) -> Any:
    """The answer without the values that are not on the page; each of those gets a warning."""
    if answer in (None, ""):
        return None
    if shape["type"] == "array":
        members = answer[:_MAX_MEMBERS] if isinstance(answer, list) else [answer]
        values = (
            _grounded(f"{path}.{index}", member, shape["items"], prompt, parsed)
            for index, member in enumerate(members)
        )
        return [value for value in values if value is not None]
    if shape["type"] == "object" and isinstance(answer, dict):
        record = {
            name: _grounded(f"{path}.{name}", answer.get(name), sub, prompt, parsed)
            for name, sub in shape["properties"].items()
        }
        kept = {
            k: v for k, v in record.items() if v is not None or shape["properties"][k]["nullable"]
        }
        return kept if any(value is not None for value in kept.values()) else None
    try:
        return prompt.value_of(answer, shape)
    except UnreadableError as error:
        if len(parsed.warnings) < MAX_WARNINGS:
            message = f"The model's answer {preview(answer)} was dropped: {error}"
            parsed.warn(path, "not_on_page", message)
        return None


def _texts(page: Page) -> tuple[str, str]:
    """With and without link targets: the main content, then what else the page shows."""
    whole = to_markdown(whole_body(page.dom, page.base_url)) if page.dom else ""
    main_lines = set(page.markdown.splitlines())
    rest = "\n".join(line for line in whole.splitlines() if line not in main_lines)

    def bounded(main: str, rest: str) -> str:
        main = main[: _MAIN_TEXT_CHARACTERS if rest else None]
        return _MARKS.sub(
            "", f"{page.title or ''}\n\n{main}\n\n{rest}"[:MAX_TEXT_CHARACTERS]
        ).strip()

    plain = (_LINK.sub(r"\1", text[: 20 * MAX_TEXT_CHARACTERS]) for text in (page.markdown, rest))
    return bounded(page.markdown, rest), bounded(*plain)
