"""A chat completion, and the fields in it."""

import re
from typing import Any, NamedTuple

import json_repair
import orjson

from batchscraper.crawl.llm.errors import CutReplyError, ModelError

_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)', re.DOTALL)


class Reply(NamedTuple):
    """The text of a chat completion, why it ended, and how much of the prompt the server read."""

    text: str
    finish_reason: str | None
    prompt_tokens: int  # 0 if the server does not say

    @classmethod
    def parse(cls, body: bytes) -> "Reply":
        try:
            completion = orjson.loads(body)
            choice, usage = completion["choices"][0], completion.get("usage") or {}
            text = str(choice["message"].get("content") or "")
            return cls(text, choice.get("finish_reason"), int(usage.get("prompt_tokens") or 0))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelError("gives no chat completion; check model_url") from None

    def fields(self) -> dict[str, Any]:
        """Raises ModelError. Repairing a cut reply would turn half a list into a whole one."""
        if self.finish_reason in ("length", "content_filter"):
            raise CutReplyError(f"cuts its reply short (finish_reason: {self.finish_reason})")
        text = _THOUGHTS.sub("", self.text)
        try:
            whole = text[text.index("{") : text.rindex("}") + 1]
            fields = orjson.loads(orjson.dumps(json_repair.loads(whole)))
        except (ValueError, TypeError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise ModelError("answers with no JSON object")
        marks = _STRING.sub("", whole)
        if marks.count("{") > marks.count("}") or marks.count("[") > marks.count("]"):
            raise ModelError("cuts its reply short")
        return fields
