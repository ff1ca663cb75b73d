"""Patterns of schemas and rules. They run on page text in the crawler, so none may backtrack."""

from collections.abc import Callable
from functools import lru_cache


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Callable[[str], bool]:
    """A search that takes linear time. Raises ValueError for a pattern that cannot have one."""
    # pydantic carries Rust's regex engine, which gives that guarantee.
    from pydantic_core import SchemaError, SchemaValidator, core_schema

    try:
        text = core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
        return SchemaValidator(text).isinstance_python
    except SchemaError as error:
        cause = str(error).strip().splitlines()[-1].strip().removeprefix("error: ")
        raise ValueError(f"the pattern {pattern[:80]!r} cannot be used: {cause}") from None
