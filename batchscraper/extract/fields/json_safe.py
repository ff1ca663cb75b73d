"""Converts data to what every JSON writer and SQLite can hold."""

import math
import re
from datetime import date
from decimal import Decimal
from typing import Any

MAX_DEPTH = 32
_SURROGATE = re.compile("[\ud800-\udfff]")


def json_safe(value: Any, depth: int = MAX_DEPTH) -> Any:
    """The value in JSON's types. Raises TypeError or ValueError if it has no such form."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value) if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, int):
        return int(value) if -(2**63) <= value < 2**63 else str(value)
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    if not depth:
        raise ValueError(f"the data is nested over {MAX_DEPTH} levels deep")
    if isinstance(value, dict):
        return {json_safe(str(key)): json_safe(member, depth - 1) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [json_safe(member, depth - 1) for member in value]
    raise TypeError(f"a value of the type {type(value).__name__} is not JSON")
