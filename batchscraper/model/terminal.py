"""Text from lists and pages that a terminal shows and never obeys."""

import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def without_controls(text: str) -> str:
    return _CONTROLS.sub(" ", text)
