"""Fills the fields that a contract declares."""

from urllib.parse import urlsplit

from batchscraper.contracts.builtin import BuiltIn
from batchscraper.contracts.definition import Definition, Field
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import may_mean
from batchscraper.extract.fields.field_reader import FieldReader, has_selector
from batchscraper.extract.fields.numbers import amounts
from batchscraper.extract.fields.parsed import Parsed
from batchscraper.extract.fields.values import UnreadableError, read_value
from batchscraper.model.capture import Capture


def fields_for_site(definition: Definition, capture: Capture) -> dict[str, Field]:
    """The fields with a site's overrides. These cover subdomains, and the closest name wins."""
    fields, sites = definition.get("fields", {}), definition.get("sites")
    if sites:
        host = f".{urlsplit(capture.final_url).hostname}".rstrip(".")
        for site in sorted((site for site in sites if host.endswith(f".{site}")), key=len):
            fields = {**fields, **sites[site]}
    return fields


def fill_field(
    name: str, field: Field, base: BuiltIn | None, context: PageContext, parsed: Parsed
) -> None:
    """Read one declared field into `parsed`. `base` is the contract that was extended."""
    if not has_selector(field) and base and name in base.fields:
        # The built-in parser found none, and says why.
        parsed.put(name, (field.get("default"), "default"))
        return
    parsed.clear_warnings(name, with_members=True)
    reader = FieldReader(context, parsed)
    parsed.put(name, reader.read(name, name, field, context.tree))
    if base and name in base.currency_fields and reader.price_text:
        _take_currency(name, base.currency_fields[name], reader.price_text, context, parsed)


def _take_currency(
    price: str, currency: str, text: str, context: PageContext, parsed: Parsed
) -> None:
    """Set the field `currency` from the sign in `text`, which the field `price` was read from."""
    sign = next((amount.sign for amount in amounts(text) if amount.sign), None)
    if sign and not may_mean(sign, parsed.data[currency] or "?"):
        parsed.clear_warnings(currency)
        try:
            code = read_value(sign, "currency", {}, context)
        except UnreadableError:
            code = None
        parsed.put(currency, (code, parsed.sources[price]))
