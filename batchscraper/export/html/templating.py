"""The Jinja2 environment behind every HTML page. Values are escaped unless marked `safe`."""

from functools import cache
from typing import TYPE_CHECKING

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
    templates.filters.update(number="{:,}".format, percent=percent)
    return templates


def percent(rate: float | None) -> str:
    """A rate for display. It is never rounded to 100% or 0%."""
    if rate is None:
        return "–"
    return f"{rate:.0%}" if rate in (0, 1) else f"{min(max(rate, 0.001), 0.999):.1%}"
