"""Checks that one of the package's optional extras is installed."""

from importlib.util import find_spec

from batchscraper.model.errors import InputError


def require(extra: str, *modules: str) -> None:
    """Raises InputError, saying what to install, unless the extra's modules are there."""
    if not all(map(find_spec, modules)):
        raise InputError(
            f"This needs the {extra} extra. In the batchscraper checkout, run: "
            f"pip install '.[{extra}]'"
        )
