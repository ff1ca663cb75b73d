"""What all of the dashboard's routes share: rendering, headers, forms, and errors as pages."""

from collections.abc import Callable, Coroutine
from functools import cache
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from jinja2 import Environment
from starlette.exceptions import HTTPException

from batchscraper.export.html.figures import in_order
from batchscraper.export.html.rows import telling
from batchscraper.export.html.templating import environment
from batchscraper.export.steps import served_detail, served_step
from batchscraper.model.capture import iso_time
from batchscraper.model.errors import CommandError, InputError
from batchscraper.operations.served.errors import ConflictError, NotFoundError
from batchscraper.service.dashboard.sessions import CrossSiteError, SignedOutError, sessions_of

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Under no-referrer, a form's Origin would be null.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_STATUS: dict[type[Exception], int] = {NotFoundError: 404, ConflictError: 409, CrossSiteError: 403}


class PageRoute(APIRoute):
    """A route whose errors are pages for a person, not the API's JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_as_page(request: Request) -> Response:
            try:
                return await handle(request)
            except SignedOutError:
                here = f"{request.url.path}?{request.url.query}".removesuffix("?")
                is_page = request.method == "GET" and here != "/"
                return redirect(address("/sign-in", next=here if is_page else None))
            except CommandError as error:
                status = _STATUS.get(type(error), 422 if isinstance(error, InputError) else 503)
                return _error(request, status, str(error))
            except RequestValidationError as error:
                name = error.errors()[0]["loc"][-1]
                return _error(request, 422, f"The address has a bad value for {name}.")
            except HTTPException as error:
                return _error(request, error.status_code, error.detail)

        return handle_as_page


def page_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=PageRoute)


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    is_signed_in = sessions_of(request).has(request)
    page = _templates().get_template(template).render(is_signed_in=is_signed_in, **values)
    return HTMLResponse(page, status, HEADERS)


def redirect(to: str) -> Response:
    return RedirectResponse(to, 303, HEADERS)


def address(path: str, **query: Any) -> str:
    """The path with those parameters that have a value."""
    given = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return f"{path}?{given}" if given else path


async def form_of(request: Request) -> dict[str, str]:
    """The fields of a small form."""
    async with request.form(max_files=0, max_fields=20, max_part_size=10_000) as form:
        return {name: str(value) for name, value in form.items()}


def _error(request: Request, status: int, message: str) -> Response:
    uid = request.path_params.get("uid")
    back = f"/batches/{uid}" if uid and uid.isidentifier() and status != 404 else "/"
    return render(request, "error.html", status, code=status, message=message, back=back)


def _moment(time: float | str | None) -> str:
    text = iso_time(time) if isinstance(time, float | int) else time
    return f"{text[:16].replace('T', ' ')} UTC" if text else ""


def _is_group(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, dict) for x in value)


@cache
def _templates() -> Environment:
    templates = environment(__package__)
    templates.filters.update(
        moment=_moment, detail=served_detail, in_order=in_order, telling=telling
    )
    templates.tests.update(group=_is_group)
    templates.globals.update(address=address, step_for=served_step)
    return templates
