"""Strips terminal control codes from text that comes from lists and pages."""

import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def without_controls(text: str) -> str:
    return _CONTROLS.sub(" ", text)
