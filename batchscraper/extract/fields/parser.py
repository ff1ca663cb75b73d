"""Runs a contract on a page: the built-in parser, the declared fields, then the function."""

from collections.abc import Mapping
from typing import Any

from batchscraper.contracts import Contract, restore_contract
from batchscraper.contracts.definition import Field, Function
from batchscraper.contracts.functions import describe_failure, run_module
from batchscraper.extract.fields.answers import use_answers
from batchscraper.extract.fields.by_name import built_in_parser
from batchscraper.extract.fields.declared import fields_for_site, fill
from batchscraper.extract.fields.facts import Facts
from batchscraper.extract.fields.field_reader import has_selector
from batchscraper.extract.fields.parsed import Parsed
from batchscraper.extract.fields.plain import plain
from batchscraper.extract.fields.scripts import scripts_fill_in
from batchscraper.extract.fields.values import UnreadableError, read_value
from batchscraper.extract.page import Page
from batchscraper.model.outcomes import Outcome, Status
from batchscraper.model.reading import Note


def parse(page: Page, contract: str, answers: Mapping[str, Any] | None = None) -> Parsed:
    """The fields of the page under a stored contract. Never raises for what a parser does."""
    restored = restore_contract(contract)
    definition = restored.definition
    fields = fields_for_site(definition, page.capture)
    facts = Facts(page, fields.get("currency", {}).get("default"))
    parsed = Parsed(dict.fromkeys(restored.fields))
    function = definition.get("function")
    try:
        _run(restored, fields, facts, parsed)
        if restored.model_fields:
            use_answers(restored, fields, answers or {}, facts, parsed)
    except (Exception, SystemExit) as error:
        _record(describe_failure(error, function["file"] if function else restored.name), parsed)
    for name in definition.get("omit_if_null", ()):
        if parsed.data[name] is None:
            del parsed.data[name]
    # A price of 0 is often a placeholder that a script overwrites.
    missing = restored.missing(parsed.data) + ["price"] * (parsed.data.get("price") == 0)
    if missing and page.capture.lane == "http":
        parsed.wants_browser = scripts_fill_in(page, {n: fields.get(n, {}) for n in missing})
    return parsed


def _run(contract: Contract, fields: dict[str, Field], facts: Facts, parsed: Parsed) -> None:
    definition = contract.definition
    if definition["parser"]:
        built_in_parser(definition["parser"])(facts, parsed)
    returned = _call(definition["function"], facts.page) if "function" in definition else {}
    # The price comes first, so that a selector for the currency has the last word.
    for name, field in sorted(fields.items(), key=lambda pair: pair[0] != "price"):
        if name not in returned and (has_selector(field) or name not in parsed.sources):
            fill(name, field, definition["parser"], facts, parsed)
    for name, value in returned.items():
        parsed.forget_warnings(name)
        typed = _typed(name, value, fields.get(name, {}), facts, parsed)
        parsed.put(name, (typed, f"python {definition['function']['name']}"))
    is_own_price = "price" in returned or has_selector(fields.get("price", {}))
    if definition["parser"] == "product" and is_own_price:
        for name in {"price_min", "price_max"} - {*fields, *returned}:
            parsed.put(name, None)
    try:
        parsed.data = plain(parsed.data)
    except Exception:
        parsed.data = dict.fromkeys(contract.fields)
        raise


def _call(function: Function, page: Page) -> dict[str, Any]:
    module = run_module(function["file"], function["source"])
    returned = getattr(module, function["name"])(page)
    if not isinstance(returned, dict):
        raise TypeError(f"{function['name']} returned {type(returned).__name__}, not a dict")
    checked: dict[str, Any] = plain(returned)
    return checked


def _typed(name: str, value: Any, field: Field, facts: Facts, parsed: Parsed) -> Any:
    """A function may return the page's text for a typed field. Other values are judged as is."""
    if not isinstance(value, str) or field.get("type", "text") in ("text", "list", "group"):
        return value
    try:
        return read_value(value, field["type"], field, facts)
    except UnreadableError as error:
        parsed.warn(name, "unreadable", str(error))
        return None


def _record(failure: str, parsed: Parsed) -> None:
    message = plain(" ".join(failure.split()).rstrip("."))
    parsed.errors.append(Note(path="", code="parse_error", message=f"{message}."))
    detail = f"The parser failed in {message}; fix the contract, then reprocess."
    parsed.outcome = Outcome.of(Status.INVALID, "parse_error", detail)
