"""The Jinja2 environment behind every HTML page. Values are escaped unless marked `safe`."""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import orjson

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def environment(*packages: str) -> "Environment":
    """Templates from the `templates/` folder of each package, and the shared ones of this one."""
    # Every crawl imports this module, and needs Jinja2 only once its rows are done.
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, __package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(number="{:,}".format, percent=percent, value=value, counted=counted)
    templates.tests.update(web_address=is_web_address)
    return templates


def asset(name: str) -> str:
    """A stylesheet or script of this package."""
    return files(__package__).joinpath(name).read_text("utf-8")


def percent(rate: float | None) -> str:
    """A rate for display. It is never rounded to 100% or 0%."""
    if rate is None:
        return "–"
    return f"{rate:.0%}" if rate in (0, 1) else f"{min(max(rate, 0.001), 0.999):.1%}"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def value(found: Any) -> str:
    """A field's value as text. A fraction has at least two decimals, as prices do."""
    if isinstance(found, float) and round(found, 2) == found and abs(found) < 1e15:
        return f"{found:.2f}"
    if isinstance(found, list):
        is_group = any(isinstance(member, dict) for member in found)
        return counted(len(found), "item") if is_group else ", ".join(map(value, found))
    if found is None or isinstance(found, str):
        return found or ""
    return orjson.dumps(found).decode()


def is_web_address(text: Any) -> bool:
    """Whether it is safe as a link's target."""
    return isinstance(text, str) and text.lower().startswith(("http://", "https://"))
