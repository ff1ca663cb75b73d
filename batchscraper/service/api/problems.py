"""Errors as application/problem+json, in the shape and with the statuses that Olostep's SDK knows.

A bad request is 422, as that SDK would send a 400 four more times.
"""

import json
import secrets
import time
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from batchscraper.model.errors import CommandError, InputError
from batchscraper.operations.served.errors import ConflictError, NotFoundError, RefusedError

_MAX_COMPLAINTS = 5
_STATUS_OF_REFUSAL: dict[type[Exception], int] = {NotFoundError: 404, ConflictError: 409}


class Problem(TypedDict):
    """An error response."""

    id: str
    object: str
    type: str
    code: str
    status: int
    title: str
    detail: str
    created: int


def problem(
    status: int,
    code: str,
    detail: str,
    title: str | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    body = Problem(
        id=f"error_{secrets.token_hex(8)}",
        object="error",
        type="about:blank",
        code=code,
        status=status,
        title=title or HTTPStatus(status).phrase,
        detail=detail,
        created=int(time.time()),
    )
    # Escaped to ASCII: the detail may quote a request that was no valid text.
    return Response(json.dumps(body), status, headers, "application/problem+json")


def answer_errors(app: FastAPI) -> None:
    app.exception_handler(CommandError)(_refusal)
    app.exception_handler(RequestValidationError)(_malformed)
    app.exception_handler(HTTPException)(_http_error)


async def _refusal(_: Request, error: CommandError) -> Response:
    if isinstance(error, RefusedError):
        return problem(_STATUS_OF_REFUSAL.get(type(error), 422), error.code, str(error))
    if isinstance(error, InputError):
        return problem(422, "validation_error", str(error))
    return problem(503, "unavailable", str(error))


async def _malformed(_: Request, error: RequestValidationError) -> Response:
    errors = error.errors()[:_MAX_COMPLAINTS]
    if errors[0]["type"] == "json_invalid":
        cause, at = errors[0]["ctx"]["error"], errors[0]["loc"][-1]
        return problem(400, "invalid_json", f"The body is not JSON: {cause} (character {at}).")
    return problem(422, "validation_error", " ".join(map(_complaint, errors)))


async def _http_error(request: Request, error: HTTPException) -> Response:
    route = f"{request.method} {request.url.path[:200]}"
    if error.status_code == 400:
        cause = type(error.__cause__).__name__
        return problem(400, "invalid_json", f"The body cannot be read as JSON in UTF-8 ({cause}).")
    if error.status_code in (404, 405):
        detail = f"There is no route {route}; /docs lists those that there are."
        return problem(
            error.status_code, "route_not_found", detail, "route not found", error.headers
        )
    code = "body_too_large" if error.status_code == 413 else "bad_request"
    return problem(error.status_code, code, error.detail)


def _complaint(error: Mapping[str, Any]) -> str:
    part, *path = error["loc"]
    place = ".".join(str(step)[:60] for step in path) or f"The {part}"
    if error["type"] == "extra_forbidden":
        return f"{place}: this service has no such option."
    return f"{place}: {error['msg'].removeprefix('Value error, ').rstrip('.')}."
