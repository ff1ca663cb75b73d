"""The ways in which a request to the model fails, and which of them a response means."""

from contextlib import suppress

import orjson

from batchscraper.crawl.backoff import retry_after
from batchscraper.model.echoes import Scrubber
from batchscraper.model.terminal import without_controls
from batchscraper.net.client import Response

KEY_VARIABLE = "BATCHSCRAPER_MODEL_KEY"

_MAX_QUOTED = 200
_HINTS = {401: KEY_VARIABLE, 403: KEY_VARIABLE, 404: "model_url and model_name"}


class ModelError(Exception):
    """A failed request. The message completes "The model ..."."""

    retry_after = 0.0  # the seconds that the endpoint asked us to wait


class BusyError(ModelError):
    """The endpoint answered 429 or 503."""


class SetupError(ModelError):
    """No wait will help: the address or the model's name is wrong, or the quota is used up."""


class BadRequestError(ModelError):
    """The endpoint refused this request, and may take a simpler or shorter one."""


class CutReplyError(ModelError):
    """The reply stops before its end."""


def error_of(response: Response, key: str) -> ModelError:
    """The error for a status other than 200, with the endpoint's own words but never the key."""
    status, kind = response.status, ModelError
    # OpenAI sends an empty quota with the status of a rate limit.
    if status in (402, 404, 405) or (status == 429 and b"insufficient_quota" in response.body):
        kind = SetupError
    elif status in (429, 503):
        kind = BusyError
    elif status in (400, 413, 422):
        kind = BadRequestError
    said = without_controls(Scrubber([key]).text(_message(response.body))).strip(" .")
    quoted = f" ({said[:_MAX_QUOTED]})" if said else ""
    hint = f"; check {_HINTS[status]}" if status in _HINTS else ""
    error = kind(f"answers {status}{quoted}{hint}")
    error.retry_after = retry_after(response.headers) or 0.0
    return error


def _message(body: bytes) -> str:
    """Servers give it as `error.message`, `error`, `message` or `detail`."""
    with suppress(ValueError, AttributeError):
        found = orjson.loads(body)
        found = found.get("error") or found.get("detail") or found
        return found if isinstance(found, str) else str(found.get("message") or "")
    return ""
