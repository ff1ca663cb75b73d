"""A user's Python parser, run from the source that its contract stores."""

import sys
from functools import lru_cache
from hashlib import sha256
from traceback import extract_tb
from types import ModuleType


@lru_cache(maxsize=16)
def run_module(file: str, source: str) -> ModuleType:
    """Run the source as a module, once in each process."""
    module = ModuleType(f"_contract_{sha256(source.encode()).hexdigest()[:16]}")
    sys.modules[module.__name__] = module  # dataclasses look their module up
    exec(compile(source, file, "exec"), module.__dict__)
    return module


def describe_failure(error: BaseException, file: str) -> str:
    """The exception, with the last line of the user's file that it passed through."""
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == file]
    cause = str(error)
    if isinstance(error, SyntaxError) and error.filename == file:
        lines, cause = [error.lineno], error.msg
    place = f"{file}, line {lines[-1]}" if lines else file
    return f"{place}: {type(error).__name__}: {cause[:300]}"
