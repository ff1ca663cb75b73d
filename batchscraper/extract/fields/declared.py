"""Fills the fields that a contract declares."""

from urllib.parse import urlsplit

from batchscraper.contracts.builtin import FIELD_TYPES
from batchscraper.contracts.definition import Definition, Field
from batchscraper.extract.fields.currencies import may_mean
from batchscraper.extract.fields.facts import Facts
from batchscraper.extract.fields.field_reader import FieldReader, has_selector
from batchscraper.extract.fields.numbers import amounts
from batchscraper.extract.fields.parsed import Parsed
from batchscraper.extract.fields.values import UnreadableError, read_value
from batchscraper.model.capture import Capture


def fields_for_site(definition: Definition, capture: Capture) -> dict[str, Field]:
    """A site's fields also hold for its subdomains; the closest name wins."""
    fields, sites = definition.get("fields", {}), definition.get("sites")
    if sites:
        host = f".{urlsplit(capture.final_url).hostname}".rstrip(".")
        for site in sorted((site for site in sites if host.endswith(f".{site}")), key=len):
            fields = {**fields, **sites[site]}
    return fields


def fill(name: str, field: Field, parser: str | None, facts: Facts, parsed: Parsed) -> None:
    if not has_selector(field) and name in FIELD_TYPES.get(parser or "", ()):
        # The built-in parser found none, and says why.
        parsed.put(name, (field.get("default"), "default"))
        return
    parsed.forget_warnings(name)
    reader = FieldReader(facts, parsed)
    parsed.put(name, reader.read(name, name, field, facts.tree))
    if (name, parser) == ("price", "product") and reader.price_text:
        _take_currency(reader.price_text, facts, parsed)


def _take_currency(price_text: str, facts: Facts, parsed: Parsed) -> None:
    """A price that the user selected is in the currency written beside it."""
    sign = next((amount.sign for amount in amounts(price_text) if amount.sign), None)
    if sign and not may_mean(sign, parsed.data["currency"] or "?"):
        parsed.forget_warnings("currency")
        try:
            code = read_value(sign, "currency", {}, facts)
        except UnreadableError:
            code = None
        parsed.put("currency", (code, parsed.sources["price"]))
