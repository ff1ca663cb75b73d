"""JSON Schema formats. jsonschema passes several unchecked unless further packages are there."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial

from jsonschema import Draft202012Validator, FormatChecker

_TIME = r"\d\d:\d\d:\d\d(?:\.\d++)?(?:Z|[+-]\d\d:\d\d)"
_DATE_TIME = re.compile(rf"\d{{4}}-\d\d-\d\dT{_TIME}", re.ASCII)
_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]*+:"
_REFERENCE = r'[^\x00-\x20\x7f<>"]*+'
_LABEL = r"(?!-)[A-Za-z0-9-]{1,63}+(?<!-)"
_SHAPES = {
    "uri": _SCHEME + _REFERENCE,
    "iri": _SCHEME + _REFERENCE,
    "uri-reference": _REFERENCE,
    "iri-reference": _REFERENCE,
    "hostname": rf"(?=.{{1,253}}$){_LABEL}(?:\.{_LABEL})*+",
    "email": r"[^\s@]++@[^\s@]++",
    "duration": r"P(?=.)(?:\d++W|(?:\d++Y)?(?:\d++M)?(?:\d++D)?"
    r"(?:T(?=.)(?:\d++H)?(?:\d++M)?(?:\d++S)?)?)",
    "json-pointer": r"(?:/(?:[^~/]|~[01])*+)*+",
}


def _is_date_time(text: str) -> object:
    return _DATE_TIME.fullmatch(text.upper()) and datetime.fromisoformat(text.upper())


def _check(test: Callable[[str], object], value: object) -> bool:
    return not isinstance(value, str) or bool(test(value))


def _checker() -> FormatChecker:
    checker = FormatChecker(())
    checker.checkers.update(Draft202012Validator.FORMAT_CHECKER.checkers)
    tests: dict[str, Callable[[str], object]] = {
        "date-time": _is_date_time,
        "time": lambda text: _is_date_time(f"2000-01-01T{text}"),
        **{name: re.compile(shape).fullmatch for name, shape in _SHAPES.items()},
    }
    for name, test in tests.items():
        checker.checks(name, raises=ValueError)(partial(_check, test))
    return checker


FORMATS = _checker()
