"""The dashboard: three files without data. Its script asks the API, with the user's key."""

from importlib.resources import files

from fastapi import APIRouter, Request, Response

_FILES = {
    "/": ("index.html", "text/html"),
    "/dashboard.css": ("dashboard.css", "text/css"),
    "/dashboard.js": ("dashboard.js", "text/javascript"),
}
PATHS = tuple(_FILES)

# A report's frame inherits this, and its style and script are inline. The frame is sandboxed, and
# the dashboard's own script writes text only.
_POLICY = (
    "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


async def _file(request: Request) -> Response:
    name, media_type = _FILES[request.url.path]
    return Response(files(__package__).joinpath(name).read_bytes(), 200, _HEADERS, media_type)


for path in PATHS:
    router.get(path)(_file)
