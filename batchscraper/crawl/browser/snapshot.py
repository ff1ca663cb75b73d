"""What is kept of a rendered page: its HTML and its screenshot."""

from base64 import b64decode
from contextlib import suppress
from html import escape
from importlib.resources import files

from playwright.async_api import Error

from batchscraper.crawl.browser.job import Event
from batchscraper.crawl.browser.tab import Tab
from batchscraper.crawl.downloader.fetch import RenderError
from batchscraper.model.compression import too_large
from batchscraper.model.limits import MAX_BODY_BYTES
from batchscraper.model.outcomes import failed

_SNAPSHOT = files(__package__).joinpath("snapshot.js").read_text("utf-8")
_MAX_WIDTH, _MAX_HEIGHT = 2560, 16_000
_MAX_FRAMES = 20  # of one document
# With no more text of its own than this, a page is only a wrapper around its one frame.
_WRAPPER_CHARACTERS = 100
_HIDE_VALUES = """(values => {
  const texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  const hide = text => values.reduce((rest, value) => rest.replaceAll(value, "***"), text);
  while (texts.nextNode()) texts.currentNode.data = hide(texts.currentNode.data);
  for (const field of document.querySelectorAll("input:not([type=file]), textarea")) {
    if (hide(field.value) !== field.value) field.value = hide(field.value);
  }
})"""


async def html_of(tab: Tab) -> tuple[str, bytes]:
    """The address, which a script may have changed without a request, and the page as UTF-8."""
    tree: Event = {"frame": {"id": tab.main_frame}}
    if len(tab.page.frames) > 1:
        tree = (await tab.session.send("Page.getFrameTree"))["frameTree"]
    if not (taken := await _document(tab, tree)):
        raise RenderError(failed("empty_content", "The page's scripts left no document to read."))
    if len(body := taken[1].encode()) > MAX_BODY_BYTES:
        raise RenderError(too_large())
    return taken[0], body


async def _document(tab: Tab, tree: Event) -> tuple[str, str] | None:
    """A frame's address and HTML, with the content of its own frames in their places."""
    send = tab.session.send
    # In a world of its own, where the page's scripts cannot get round the limit.
    world = (await send("Page.createIsolatedWorld", {"frameId": tree["frame"]["id"]}))[
        "executionContextId"
    ]
    arguments: list[Event] = [{"value": MAX_BODY_BYTES}]
    framed: list[tuple[str, str]] = []
    for child in tree.get("childFrames", ())[:_MAX_FRAMES]:
        frame = child["frame"]
        if not frame["url"].startswith(("http", "about:srcdoc")) or frame["id"] in tab.dead_frames:
            continue
        with suppress(Error):  # it has just been removed
            if await tab.holds_content(frame["id"]) and (inner := await _document(tab, child)):
                framed.append(inner)
                arguments += [await tab.frame_element(frame["id"], world), {"value": inner}]
        if sum(len(html) for _, html in framed) > MAX_BODY_BYTES:
            raise RenderError(too_large())
    call = {"functionDeclaration": _SNAPSHOT, "arguments": arguments, "returnByValue": True}
    answer = await send("Runtime.callFunctionOn", call | {"executionContextId": world})
    if "exceptionDetails" in answer:
        return None
    url, html, own_characters = answer["result"]["value"]
    if html is None:
        raise RenderError(too_large())
    if len(framed) == 1 and own_characters <= _WRAPPER_CHARACTERS:
        inner_url, html = framed[0]
        if inner_url.startswith("http") and "<base " not in html:
            html = html.replace("</head>", f'<base href="{escape(inner_url)}"></head>', 1)
    return url, html


async def screenshot_of(tab: Tab, secrets: list[str]) -> bytes:
    """A PNG of the page. Playwright's own would wait for fonts, and has no size limit."""
    session = tab.session
    await tab.evaluate("scrollTo({left: 0, top: 0, behavior: 'instant'})")
    for frame in tab.page.frames if secrets else ():
        if frame.url:  # else it was never loaded, and would be waited for
            await frame.evaluate(_HIDE_VALUES, secrets)
    size = (await session.send("Page.getLayoutMetrics"))["cssContentSize"]
    width, height = min(size["width"], _MAX_WIDTH), min(size["height"], _MAX_HEIGHT)
    clip = {"x": 0, "y": 0, "width": max(width, 1), "height": max(height, 1), "scale": 1}
    picture = await session.send(
        "Page.captureScreenshot", {"format": "png", "clip": clip, "captureBeyondViewport": True}
    )
    return b64decode(picture["data"])
