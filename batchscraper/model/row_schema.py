"""Writes the declared reasons into row.schema.json: `python -m batchscraper.model.row_schema`."""

import json
import re
from pathlib import Path
from typing import Any

from batchscraper.model.outcomes import WITH_CONTENT
from batchscraper.model.reasons import REASONS, Status

PATH = Path(__file__).with_name("row.schema.json")

_ONE_OF = re.compile(r'(?<=^  "oneOf": \[\n).*?(?=\n  \])', re.MULTILINE | re.DOTALL)


def updated_schema() -> str:
    """The file's text, with one `oneOf` case for each status and its reasons."""
    cases = ",\n".join(f"    {json.dumps(_case(status))}" for status in Status)
    return _ONE_OF.sub(lambda _: cases, PATH.read_text("utf-8"))


def _case(status: Status) -> dict[str, Any]:
    reasons: list[str | None] = [*REASONS[status]] or [None]
    properties = {"status": {"const": status}, "reason": {"enum": reasons}}
    no_content = {} if status in WITH_CONTENT else {"markdown": {"type": "null"}}
    return {"properties": properties | no_content}


if __name__ == "__main__":
    PATH.write_text(updated_schema(), "utf-8")
