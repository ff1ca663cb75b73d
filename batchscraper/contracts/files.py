"""Contract files: TOML, a Python module, or JSON."""

import codecs
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from batchscraper.contracts.assembly import build_definition
from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.contracts.declaration import Declaration, DeclarationError
from batchscraper.contracts.definition import Definition, Function
from batchscraper.contracts.functions import describe_failure, run_module
from batchscraper.model.errors import InputError

MAX_FILE_BYTES = 1_000_000
_SCHEMA_KEYS = {"$schema", "$ref", "allOf", "properties", "type"}
_TOML_HINTS = (
    ("'\\'", "put text with backslashes in 'single quotes'"),
    ("Invalid value", 'text needs "straight quotes", and true and false are lower case'),
)


def split_reference(reference: str) -> tuple[Path, str]:
    """The file and the function of `parsers.py:book`; the function is `parse` unless named."""
    named = re.fullmatch(r"(.*\.py):(\w+)", reference, re.DOTALL)
    file, function = named.groups() if named else (reference, "parse")
    return Path(file).expanduser(), function


def read_contract_file(reference: str) -> Definition:
    """The definition in a contract file. Raises InputError, naming the file and the key."""
    path, function_name = split_reference(reference)
    if not _is_file(path):
        raise InputError(
            f"There is no contract {reference}: give {', '.join(BUILT_IN)}, "
            "or the path of a .toml, .py or .json file."
        )
    try:
        function = None
        match path.suffix.lower():
            case ".py":
                function = _function(path, function_name)
                table = _module_declaration(function)
            case ".json":
                table = _json(path)
                if _SCHEMA_KEYS & set(table):
                    table = {"schema": table}
            case _:
                table = _toml(path)
        if isinstance(table.get("schema"), str):
            table = {**table, "schema": _json(path.parent / table["schema"])}
        declared = Declaration.parse(table)
        if declared.python:
            file, function_name = split_reference(declared.python)
            function = _function(path.parent / file, function_name)
        return build_definition(declared, path.stem.removesuffix(".schema"), function)
    except DeclarationError as error:
        raise _bad(path, str(error)) from None
    except RecursionError:
        raise _bad(path, "it is nested too deeply") from None


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name that is too long, say
        return False


def _bad(path: Path, cause: str) -> InputError:
    return InputError(f"Bad contract {path}: {cause}" + ("" if cause[-1] in ".?" else "."))


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise _bad(path, f"it cannot be read ({getattr(error, 'strerror', error)})") from None
    if len(data) > MAX_FILE_BYTES:
        raise _bad(path, f"it is over {MAX_FILE_BYTES // 10**6} MB")
    # PowerShell's > writes UTF-16.
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _bad(path, f"line {line} is not UTF-8; save the file as UTF-8") from None


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(_text(path))
    except tomllib.TOMLDecodeError as error:
        hint = next((f"; {advice}" for sign, advice in _TOML_HINTS if sign in str(error)), "")
        raise _bad(path, f"it is not TOML: {error}{hint}") from None


def _json(path: Path) -> dict[str, Any]:
    try:
        table = json.loads(_text(path))
    except ValueError as error:
        raise _bad(path, f"it is not JSON: {error}") from None
    if not isinstance(table, dict):
        raise _bad(path, "it must hold one JSON object")
    return table


def _function(path: Path, name: str) -> Function:
    source = _text(path)
    try:
        module = run_module(path.name, source)
    except (Exception, SystemExit) as error:
        raise _bad(path, describe_failure(error, path.name)) from None
    if not callable(getattr(module, name, None)):
        raise _bad(path, f"it has no function {name}(page)")
    return Function(file=path.name, name=name, source=source)


def _module_declaration(function: Function) -> dict[str, Any]:
    table = getattr(run_module(function["file"], function["source"]), "CONTRACT", None)
    if not isinstance(table, dict):
        raise DeclarationError(
            'name the fields, as in CONTRACT = {"fields": {"title": {"type": "text"}}}'
        )
    return table
