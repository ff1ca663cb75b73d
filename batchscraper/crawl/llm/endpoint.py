"""An OpenAI-compatible chat endpoint."""

import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from batchscraper.contracts import Contract
from batchscraper.crawl.llm.errors import (
    KEY_VARIABLE,
    BadRequestError,
    ModelError,
    SetupError,
    error_of,
)
from batchscraper.crawl.llm.questions import chat_request
from batchscraper.crawl.llm.replies import Reply
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError
from batchscraper.model.reading import Question
from batchscraper.model.urls import origin_of, parse_target
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.client import Client

_SECONDS_PER_ANSWER = 300
_MAX_ANSWER_BYTES = 2**20
# Tried in turn while the server calls the request bad: it may lack schemas, or context.
_FORMS = ((None, True), (None, False), (4000, True), (4000, False), (1200, True))
# The second is for a reply that the first has cut. A model's reasoning counts as reply.
_MAX_TOKENS = (2000, 16_000)
# The URL is stored and shown, so it may hold no other parameter, which could be a key.
_AZURE_QUERY = re.compile(r"api-version=[\w.-]+")
# A prompt that Ollama has cut is as long as its context, or half of it, give or take a few tokens.
_CONTEXT_STEP, _CONTEXT_MARGIN = 256, 8
_ASKS_FOR_NEWER = re.compile(r"(?i)use \W?max_completion_tokens")
_PADDING = "\n." * 50


class Answer(NamedTuple):
    """What the model says of each field."""

    fields: dict[str, Any]
    characters: int | None  # of the page's text that it was shown; None for all


def require_model(options: Options, contract: Contract) -> None:
    """Raises InputError if the contract asks a model and no usable one is named."""
    if not contract.model_fields:
        return
    if not options.model_url:
        raise InputError(
            f"The contract {contract.name} asks a model: name its endpoint with model_url."
        )
    with suppress(PageError):
        target = parse_target(options.model_url)
        address, _, query = target.url.partition("?")
        has_key = "@" in address or (query and not _AZURE_QUERY.fullmatch(query))
        if not target.scheme_guessed and not has_key:
            return
    raise InputError(
        "Bad option model_url: write it as http://localhost:8080/v1, with no query but "
        f"api-version, and put a key in {KEY_VARIABLE}."
    )


class Endpoint:
    """A client for the chat endpoint. Its calls block, and raise ModelError."""

    def __init__(self, options: Options) -> None:
        assert options.model_url
        address, mark, query = parse_target(options.model_url).url.partition("?")
        base = address.rstrip("/").removesuffix("/chat/completions")
        self._url = f"{base}/chat/completions{mark}{query}"
        self.origin = origin_of(self._url)
        self._name = {"model": options.model_name} if options.model_name else {}
        self._key = key = os.environ.get(KEY_VARIABLE, "").strip()
        self._headers = {"Content-Type": "application/json"}
        # Azure takes a key in a header of its own, and an Entra token, a JWT, as others do.
        if key and query and not key.startswith("eyJ"):
            self._headers["api-key"] = key
        elif key:
            self._headers["Authorization"] = f"Bearer {key}"
        self._refused: set[str] = set()  # parameters that the server has named in an error
        # The user named it, so it may be anywhere; and the proxy for pages is not for it.
        anywhere = AddressGuard(["0.0.0.0/0", "::/0"])
        self._client = Client(Options(timeout=_SECONDS_PER_ANSWER), anywhere)

    def ask(self, question: Question) -> Answer:
        for form in _FORMS[:-1]:
            with suppress(BadRequestError):
                return self._ask(question, *form)
        return self._ask(question, *_FORMS[-1])

    def check(self) -> None:
        """Returns if it answers the simplest request, which no page can spoil."""
        try:
            self._chat({"messages": [{"role": "user", "content": "Reply with the word OK."}]})
        except BadRequestError as error:
            raise SetupError(f"{error}; check model_name") from None

    def _ask(self, question: Question, characters: int | None, with_schema: bool) -> Answer:
        request = chat_request(question, characters, with_schema)
        # Some models refuse these settings too, so they go only with the schema.
        settings = {"temperature": 0, "max_tokens": _MAX_TOKENS[0]} if with_schema else {}
        reply = self._chat(request | settings)
        if self._was_prompt_cut(request | settings, reply):
            raise BadRequestError("cuts the prompt short; give it a larger context")
        if reply.finish_reason == "length" and settings:
            with suppress(BadRequestError):  # more than its context holds
                reply = self._chat(request | settings | {"max_tokens": _MAX_TOKENS[1]})
        is_shortened = characters and characters < len(question.text)
        return Answer(reply.fields(), characters if is_shortened else None)

    def _was_prompt_cut(self, request: dict[str, Any], reply: Reply) -> bool:
        """Ollama cuts in silence. It shows in a longer prompt that counts no more tokens."""
        steps, rest = divmod(reply.prompt_tokens + _CONTEXT_MARGIN, _CONTEXT_STEP)
        if not steps or rest > 2 * _CONTEXT_MARGIN:
            return False
        *earlier, last = request["messages"]
        longer = [*earlier, last | {"content": last["content"] + _PADDING}]
        probe = self._chat(request | {"messages": longer, "max_tokens": 16})
        return 0 < probe.prompt_tokens <= reply.prompt_tokens

    def _chat(self, request: dict[str, Any]) -> Reply:
        """Newer OpenAI models refuse two parameters, and other servers lack the newer one."""
        while True:
            sent = {name: value for name, value in request.items() if name not in self._refused}
            if "max_tokens" in request and "max_tokens" not in sent:
                sent["max_completion_tokens"] = request["max_tokens"]
            try:
                return self._post(sent)
            except BadRequestError as error:
                if "max_tokens" in sent and _ASKS_FOR_NEWER.search(str(error)):
                    self._refused.add("max_tokens")
                elif "temperature" in sent and "temperature" in str(error):
                    self._refused.add("temperature")
                else:
                    raise

    def _post(self, request: dict[str, Any]) -> Reply:
        body = orjson.dumps(self._name | request)
        try:
            response = self._client.post(self._url, body, self._headers, limit=_MAX_ANSWER_BYTES)
        except PageError as error:
            raise ModelError(f"cannot be reached ({error.outcome.reason})") from None
        if response.status != 200:
            raise error_of(response, self._key)
        return Reply.parse(response.body)
