"""Runs a contract on a page: the built-in parser, the declared fields, then the function."""

from collections.abc import Mapping
from typing import Any

from batchscraper.contracts import Contract, restore_contract
from batchscraper.contracts.builtin import BuiltIn
from batchscraper.contracts.definition import Field, Function
from batchscraper.contracts.functions import describe_failure, run_module
from batchscraper.extract.fields.answers import use_answers
from batchscraper.extract.fields.builtin_parsers import built_in_parser
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.declared import fields_for_site, fill_field
from batchscraper.extract.fields.field_reader import has_selector
from batchscraper.extract.fields.json_safe import json_safe
from batchscraper.extract.fields.parsed import Parsed
from batchscraper.extract.fields.scripts import needs_rendering
from batchscraper.extract.fields.values import UnreadableError, read_value
from batchscraper.extract.page import Page
from batchscraper.model.outcomes import Outcome
from batchscraper.model.reading import Note
from batchscraper.model.reasons import Status


def parse(page: Page, contract: str, answers: Mapping[str, Any] | None = None) -> Parsed:
    """The fields of the page under a stored contract. Never raises for what a parser does."""
    restored = restore_contract(contract)
    definition = restored.definition
    fields = fields_for_site(definition, page.capture)
    context = PageContext(page, fields.get("currency", {}).get("default"))
    parsed = Parsed(dict.fromkeys(restored.fields))
    function = definition.get("function")
    try:
        _run(restored, fields, context, parsed)
        if restored.model_fields:
            use_answers(restored, fields, answers or {}, context, parsed)
    except (Exception, SystemExit) as error:
        _record_failure(
            describe_failure(error, function["file"] if function else restored.name), parsed
        )
    for name in definition.get("omit_if_null", ()):
        if parsed.data[name] is None:
            del parsed.data[name]
    # A price of 0 is often a placeholder that a script overwrites.
    missing = restored.missing(parsed.data) + ["price"] * (parsed.data.get("price") == 0)
    if missing and page.capture.lane == "http":
        parsed.wants_browser |= needs_rendering(page, {n: fields.get(n, {}) for n in missing})
    else:
        parsed.wants_browser = False
    if restored.base and not parsed.outcome:
        _refuse(restored.base, restored.required, parsed)
    return parsed


def _refuse(base: BuiltIn, required: tuple[str, ...], parsed: Parsed) -> None:
    """Make the row invalid if the built-in parser left a required field empty on purpose."""
    for note in parsed.warnings:
        name = note["path"]
        if note["code"] in base.refusals and name in required and parsed.data.get(name) is None:
            reason, advice = base.refusals[note["code"]]
            parsed.outcome = Outcome.of(Status.INVALID, reason, f"{note['message']} {advice}")
            parsed.errors.append(note)
            return


def _run(
    contract: Contract, fields: dict[str, Field], context: PageContext, parsed: Parsed
) -> None:
    definition = contract.definition
    if definition["parser"]:
        built_in_parser(definition["parser"])(context, parsed)
    # A stored contract may be older than a built-in field, or have its own of that name.
    for name in {*(contract.base.added if contract.base else ())} - {*contract.added_fields}:
        parsed.put(name, None)
        if name not in contract.fields:
            del parsed.data[name]
    returned = _call(definition["function"], context.page) if "function" in definition else {}
    # A price sets its currency. It comes first, so that a selector for the currency wins.
    prices = contract.base.currency_fields if contract.base else {}
    for name, field in sorted(fields.items(), key=lambda pair: pair[0] not in prices):
        if name not in returned and (has_selector(field) or name not in parsed.sources):
            fill_field(name, field, contract.base, context, parsed)
    for name, value in returned.items():
        parsed.clear_warnings(name, with_members=True)
        typed = _typed(name, value, fields.get(name, {}), context, parsed)
        parsed.put(name, (typed, f"python {definition['function']['name']}"))
    if contract.base:
        _drop_overridden(contract.base, fields, returned, parsed)
    try:
        parsed.data = json_safe(parsed.data)
    except Exception:
        parsed.data = dict.fromkeys(contract.fields)
        raise


def _drop_overridden(
    base: BuiltIn, fields: dict[str, Field], returned: dict[str, Any], parsed: Parsed
) -> None:
    """Clear the built-in values that go with a field which the user reads another way."""
    for name, others in base.overrides.items():
        if name in returned or has_selector(fields.get(name, {})):
            for other in {*others} - {*fields, *returned}:
                parsed.put(other, None)


def _call(function: Function, page: Page) -> dict[str, Any]:
    module = run_module(function["file"], function["source"])
    returned = getattr(module, function["name"])(page)
    if not isinstance(returned, dict):
        raise TypeError(f"{function['name']} returned {type(returned).__name__}, not a dict")
    checked: dict[str, Any] = json_safe(returned)
    return checked


def _typed(name: str, value: Any, field: Field, context: PageContext, parsed: Parsed) -> Any:
    """A function may return the page's text for a typed field. Other values are left as is."""
    if not isinstance(value, str) or field.get("type", "text") in ("text", "list", "group"):
        return value
    try:
        return read_value(value, field["type"], field, context)
    except UnreadableError as error:
        parsed.warn(name, "unreadable", str(error))
        return None


def _record_failure(failure: str, parsed: Parsed) -> None:
    message = json_safe(" ".join(failure.split()).rstrip("."))
    parsed.errors.append(Note(path="", code="parse_error", message=f"{message}."))
    detail = f"The parser failed in {message}; fix the contract, then reprocess."
    parsed.outcome = Outcome.of(Status.INVALID, "parse_error", detail)
