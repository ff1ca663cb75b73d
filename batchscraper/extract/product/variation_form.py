"""The variants in a WooCommerce cart form. The shop's markup gives only their range."""

from typing import Any
from urllib.parse import urlencode, urlsplit

import orjson

from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.product.offers import MAX_OFFERS, Offer
from batchscraper.extract.product.related_products import RelatedProducts
from batchscraper.extract.product.variants import selected_by_url

_ATTRIBUTE = "data-product_variations"


def form_offers(context: PageContext, related: RelatedProducts) -> list[Offer]:
    """An offer for each variant, if the URL selects among them, as with ?attribute_size=large."""
    if "attribute_" not in urlsplit(context.page.capture.final_url).query:
        return []
    forms = (form for form in context.select(f"form[{_ATTRIBUTE}]") if not related.contains(form))
    try:
        variations = orjson.loads(next((form.attr(_ATTRIBUTE) or "" for form in forms), ""))
    except orjson.JSONDecodeError:
        return []
    if not isinstance(variations, list):  # false, where there are too many to send
        return []
    offers = [
        _offer(each)
        for each in variations[:MAX_OFFERS]
        if isinstance(each, dict) and isinstance(each.get("attributes"), dict)
    ]
    return offers if len(selected_by_url(offers, context)) < len(offers) else []


def _offer(variation: dict[str, Any]) -> Offer:
    chosen = {key: str(value) for key, value in variation["attributes"].items() if value}
    price, regular = (
        float(value) if isinstance(value, int | float) else None
        for value in map(variation.get, ("display_price", "display_regular_price"))
    )
    return Offer(
        "cart form",
        price,
        list_price=regular,
        availability="InStock" if variation.get("is_in_stock") else "OutOfStock",
        sku=str(variation.get("sku") or "") or None,
        url=f"?{urlencode(chosen)}",
        name=", ".join(chosen.values()) or None,
    )
