"""An OpenAI-compatible chat endpoint."""

import os
import re
from typing import Any

import json_repair
import orjson

from batchscraper.contracts import Contract
from batchscraper.crawl.llm.questions import chat_request
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError
from batchscraper.model.reading import Question
from batchscraper.model.urls import origin_of, parse_target
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.client import Client

KEY_VARIABLE = "BATCHSCRAPER_MODEL_KEY"

_SECONDS_PER_ANSWER = 300
_MAX_ANSWER_BYTES = 2**20
# Tried in turn while the server calls the request bad: it may lack schemas, or context.
_FORMS = ((None, True), (None, False), (4000, True), (4000, False), (1200, True))
_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class ModelError(Exception):
    """A failed request. The message completes "The model ...", and quotes nothing from it."""


class BusyError(ModelError):
    """The endpoint answered 429 or 503."""


class _BadRequestError(ModelError):
    pass


_ERRORS: dict[int, type[ModelError]] = {
    **dict.fromkeys([400, 413, 422], _BadRequestError),
    **dict.fromkeys([429, 503], BusyError),
}


def require_model(options: Options, contract: Contract) -> None:
    """Raises InputError if the contract asks a model and no usable one is named."""
    if not contract.model_fields:
        return
    if not options.model_url:
        raise InputError(
            f"The contract {contract.name} asks a model: name its endpoint with model_url."
        )
    try:
        target = parse_target(options.model_url)
    except PageError:
        target = None
    if not target or target.scheme_guessed or "@" in target.url or "?" in target.url:
        raise InputError(
            "Bad option model_url: write it as http://localhost:8080/v1, and put a key in "
            f"{KEY_VARIABLE}."
        )


class Endpoint:
    """A client for the chat endpoint. Its calls block."""

    def __init__(self, options: Options) -> None:
        assert options.model_url
        base = parse_target(options.model_url).url.rstrip("/").removesuffix("/chat/completions")
        self._url = f"{base}/chat/completions"
        self.origin = origin_of(self._url)
        self._name = {"model": options.model_name} if options.model_name else {}
        self._headers = {"Content-Type": "application/json"}
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            self._headers["Authorization"] = f"Bearer {key}"
        # The user named it, so it may be anywhere; and the proxy for pages is not for it.
        anywhere = AddressGuard(["0.0.0.0/0", "::/0"])
        self._client = Client(Options(timeout=_SECONDS_PER_ANSWER), anywhere)

    def ask(self, question: Question) -> dict[str, Any]:
        """What the model says of each field. Raises ModelError."""
        for characters, with_schema in _FORMS[:-1]:
            try:
                return _fields(self._chat(chat_request(question, characters, with_schema)))
            except _BadRequestError:
                continue
        return _fields(self._chat(chat_request(question, *_FORMS[-1])))

    def check(self) -> None:
        """Raises ModelError unless it answers the simplest request, which no page can spoil."""
        self._chat({"messages": [{"role": "user", "content": "Reply with the word OK."}]})

    def _chat(self, request: dict[str, Any]) -> str:
        body = orjson.dumps(self._name | request)
        try:
            response = self._client.post(self._url, body, self._headers, limit=_MAX_ANSWER_BYTES)
        except PageError as error:
            raise ModelError(f"cannot be reached ({error.outcome.reason})") from None
        if response.status != 200:
            hint = f"; check {KEY_VARIABLE}" if response.status in (401, 403) else ""
            raise _ERRORS.get(response.status, ModelError)(f"answers {response.status}{hint}")
        try:
            return str(orjson.loads(response.body)["choices"][0]["message"]["content"] or "")
        except (ValueError, LookupError, TypeError):
            raise ModelError("gives no chat completion; check model_url") from None


def _fields(reply: str) -> dict[str, Any]:
    reply = _THOUGHTS.sub("", reply)
    try:
        # Repairing a reply that was cut off would turn half a value into a whole one.
        found = json_repair.loads(reply[reply.index("{") : reply.rindex("}") + 1])
        fields = orjson.loads(orjson.dumps(found))
    except (ValueError, TypeError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise ModelError("answers with no JSON object")
    return fields
