"""The web application: the API, MCP at /mcp, the dashboard at /, and /healthz."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Response, Security
from fastapi.security import HTTPBearer
from mcp.server.transport_security import TransportSecuritySettings

from batchscraper import __version__
from batchscraper.operations.served.folder import ServedFolder
from batchscraper.service.api import batch_routes, history_routes, reference, result_routes, views
from batchscraper.service.api.access import MAX_BODY_BYTES, AccessMiddleware
from batchscraper.service.api.context import Served
from batchscraper.service.api.problems import Problem, answer_errors
from batchscraper.service.dashboard import app as dashboard
from batchscraper.service.mcp.server import tool_server

_WITHOUT_DATA = frozenset({"/healthz", "/docs", "/openapi.json"})
_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "A refusal; detail names its cause."}
}


def create_app(served: ServedFolder, key: str, hosts: Iterable[str]) -> FastAPI:
    """`hosts` are the names that it is reached by, besides loopback's."""
    tools = tool_server(served)
    over_http = tools.streamable_http_app(
        json_response=True,
        stateless_http=True,
        max_request_body_size=MAX_BODY_BYTES,
        # AccessMiddleware checks Host and Origin, for this path as for all.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with served.running(), tools.session_manager.run():
            yield

    app = FastAPI(
        title="batchscraper",
        summary="A list of URLs in, exactly one row per entry out.",
        version=__version__,
        lifespan=lifespan,
        # Both would load a stranger's script into the dashboard's origin.
        docs_url=None,
        redoc_url=None,
    )
    app.state.served = served
    answer_errors(app)
    # This only documents the key: AccessMiddleware has checked it by then.
    keyed = [Security(HTTPBearer(auto_error=False))]
    for router in (batch_routes.router, result_routes.router, history_routes.router):
        app.include_router(router, dependencies=keyed, responses=_ERRORS)
    dashboard.add_dashboard(app, key)
    app.include_router(reference.router)
    app.get("/healthz", tags=["service"])(health)
    app.router.routes.extend(over_http.routes)
    app.add_middleware(AccessMiddleware, key=key, hosts=hosts, needs_key=_needs_key)
    return app


def _needs_key(path: str) -> bool:
    return path not in _WITHOUT_DATA and not dashboard.is_own_path(path)


async def health(served: Served) -> Response:
    """200, with the crawler running or starting; 503 while it keeps failing."""
    crawler = served.crawler_state
    status, code = ("failing", 503) if crawler == "failing" else ("ok", 200)
    return views.reply({"status": status, "crawler": crawler, "version": __version__}, code)
