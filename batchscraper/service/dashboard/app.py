"""Puts the dashboard's routes into the web application."""

from collections.abc import Awaitable, Callable
from importlib.resources import files

from fastapi import APIRouter, Depends, FastAPI, Response

from batchscraper.export.html.templating import asset
from batchscraper.service.dashboard import actions, batch, changes, row, sign_in, start
from batchscraper.service.dashboard.drafts import Drafts
from batchscraper.service.dashboard.figures import FigureCache
from batchscraper.service.dashboard.pages import HEADERS, PageRoute
from batchscraper.service.dashboard.sessions import Sessions, require_own_page, require_session

_FIRST_SEGMENTS = frozenset({"", "sign-in", "sign-out", "static", "lists", "batches"})


def is_own_path(path: str) -> bool:
    """Whether the path is the dashboard's, and so is guarded by its session, not by the key."""
    return path[1:].partition("/")[0] in _FIRST_SEGMENTS


def add_dashboard(app: FastAPI, key: str) -> None:
    app.state.sessions, app.state.drafts = Sessions(key), Drafts()
    app.state.figures = FigureCache(app.state.served)
    static = APIRouter(route_class=PageRoute)
    own = files(__package__).joinpath("static")
    style = asset("base.css") + own.joinpath("dashboard.css").read_text("utf-8")
    static.get("/static/dashboard.css")(_sending(style, "text/css"))
    for name, media_type in (("dashboard.js", "text/javascript"), ("icon.svg", "image/svg+xml")):
        static.get(f"/static/{name}")(_sending(own.joinpath(name).read_text("utf-8"), media_type))
    same_site = [Depends(require_own_page)]
    for router in (static, sign_in.router):
        app.include_router(router, dependencies=same_site, include_in_schema=False)
    for module in (start, batch, actions, row, changes):
        signed_in = [*same_site, Depends(require_session)]
        app.include_router(module.router, dependencies=signed_in, include_in_schema=False)


def _sending(content: str, media_type: str) -> Callable[[], Awaitable[Response]]:
    async def send() -> Response:
        return Response(content, 200, HEADERS, media_type)

    return send
