"""What is kept of a rendered page: its HTML and its screenshot."""

from base64 import b64decode
from importlib.resources import files

from playwright.async_api import CDPSession

from batchscraper.crawl.downloader.fetch import RenderError
from batchscraper.model.compression import too_large
from batchscraper.model.limits import MAX_BODY_BYTES
from batchscraper.model.outcomes import failed

_SNAPSHOT = files(__package__).joinpath("snapshot.js").read_text("utf-8")
_MAX_WIDTH, _MAX_HEIGHT = 2560, 16_000


async def html_of(session: CDPSession, frame: str) -> tuple[str, bytes]:
    """The address, which a script may have changed without a request, and the page as UTF-8."""
    # In a world of its own, where the page's scripts cannot get round the limit.
    world = await session.send("Page.createIsolatedWorld", {"frameId": frame})
    call = {
        "functionDeclaration": _SNAPSHOT,
        "arguments": [{"value": MAX_BODY_BYTES}],
        "executionContextId": world["executionContextId"],
        "returnByValue": True,
    }
    answer = await session.send("Runtime.callFunctionOn", call)
    if "exceptionDetails" in answer:
        raise RenderError(failed("empty_content", "The page's scripts left no document to read."))
    url, html = answer["result"]["value"]
    if html is None or len(body := html.encode()) > MAX_BODY_BYTES:
        raise RenderError(too_large())
    return url, body


async def screenshot_of(session: CDPSession) -> bytes:
    """A PNG of the page. Playwright's own would wait for fonts, and has no size limit."""
    size = (await session.send("Page.getLayoutMetrics"))["cssContentSize"]
    width, height = min(size["width"], _MAX_WIDTH), min(size["height"], _MAX_HEIGHT)
    clip = {"x": 0, "y": 0, "width": max(width, 1), "height": max(height, 1), "scale": 1}
    picture = await session.send(
        "Page.captureScreenshot", {"format": "png", "clip": clip, "captureBeyondViewport": True}
    )
    return b64decode(picture["data"])
