"""A tab, which shows one page after another and keeps nothing of any."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from importlib.resources import files
from secrets import token_hex
from typing import Any, Protocol

from playwright.async_api import Dialog, Error, Page, Request

from batchscraper.crawl.browser.guard_proxy import SIGN_IN_URL, GuardProxy
from batchscraper.crawl.browser.job import Event

_SCREEN = (1280, 800)
_WATCH = files(__package__).joinpath("watch.js").read_text("utf-8")
# The empty page that a tab rests on. It is never requested, and would do no harm if it were.
_RESTING_PATH = "/robots.txt"
# This ends a page with its window, timers and workers, at half the cost of a navigation.
_REPLACE_DOCUMENT = """location = 'javascript:"<title>%s</title>"';
    new Promise(end => setTimeout(end, 100))"""
_FORGET = f"""(name = '', sessionStorage.clear(),
    history.replaceState(null, '', '{_RESTING_PATH}'), true)"""
_EMPTY_PAGE = {
    "responseCode": 200,
    "responseHeaders": [{"name": "Content-Type", "value": "text/html"}],
    "body": "",
}


class Visitor(Protocol):
    """Who hears of a tab's events while it shows a page."""

    def on_paused(self, event: Event) -> None: ...
    def on_request(self, request: Request) -> None: ...
    def on_request_end(self, request: Request) -> None: ...
    def on_lost(self) -> None: ...


class Tab:
    """A Playwright page with its DevTools session, and with a proxy unless it is the user's."""

    def __init__(self, guard_proxy: GuardProxy | None) -> None:
        self.guard_proxy = guard_proxy
        self.visitor: Visitor | None = None
        self.opening: asyncio.Future[None] | None = None
        self.is_clean = False  # ready for another page
        self.dead_frames: set[str] = set()  # they show an error page
        self._resting_url = ""
        self._screen: tuple[int, int] | None = None
        self._tasks: set[asyncio.Task[Any]] = set()

    async def attach(self, page: Page) -> None:
        """Set up a new page, before it navigates."""
        self.page = page
        page.on("crash", self._on_lost)
        page.on("close", self._on_lost)
        page.on("dialog", lambda dialog: self._spawn(_dismiss(dialog)))
        page.on("popup", lambda popup: self._spawn(popup.close()))
        page.on("download", lambda download: self._spawn(download.cancel()))
        page.on("request", self._on_request)
        page.on("requestfinished", self._on_request_end)
        page.on("requestfailed", self._on_request_end)
        await page.add_init_script(_WATCH)
        self.session = session = await page.context.new_cdp_session(page)
        session.on("Fetch.requestPaused", self._on_paused)
        session.on("Fetch.authRequired", self._on_auth)
        kinds = ("Document", "Script", "Stylesheet")
        patterns = [{"resourceType": kind, "requestStage": "Response"} for kind in kinds]
        await session.send(
            "Fetch.enable",
            {"patterns": [*patterns, {"urlPattern": "*"}], "handleAuthRequests": True},
        )
        if self.guard_proxy:
            # Else Chromium paints a toolbar and a spinner that nobody sees.
            with suppress(Error):
                window = (await session.send("Browser.getWindowForTarget"))["windowId"]
                full = {"windowId": window, "bounds": {"windowState": "fullscreen"}}
                await session.send("Browser.setWindowBounds", full)
        else:
            # What a service worker answers or sends would never come past here.
            await session.send("Network.enable")
            await session.send("Network.setBypassServiceWorker", {"bypass": True})
        self.main_frame: str = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

    async def resize(self, screen: tuple[int, int] | None) -> None:
        """None is our usual size, or in the user's Chrome that of their window."""
        screen = screen or (_SCREEN if self.guard_proxy else None)
        if screen and screen != self._screen:
            width, height = self._screen = screen
            size = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
            await self.session.send(
                "Emulation.setDeviceMetricsOverride",
                {**size, "deviceScaleFactor": 1, "mobile": False},
            )

    async def clean(self, origin: str) -> None:
        """Remove all that a page has left, whose documents were all of this origin."""
        self.visitor, self._resting_url = None, origin + _RESTING_PATH
        # The page must be gone first, or it could write again. Only a document of its origin
        # reaches its session storage.
        title = token_hex()
        await self.evaluate(_REPLACE_DOCUMENT % title)
        if not await self.evaluate(f"document.title === '{title}' && {_FORGET}"):
            await self.page.goto(self._resting_url)  # its security policy forbids the short way
            if not await self.evaluate(_FORGET):
                return
        self.dead_frames.clear()
        send = self.session.send
        await asyncio.gather(
            send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"}),
            send("Network.clearBrowserCookies"),
            send("Network.clearBrowserCache"),
            send("Page.resetNavigationHistory"),
        )
        self.is_clean = True

    async def close(self) -> None:
        self.visitor = None
        if self.guard_proxy:
            self.guard_proxy.cut_connections()
        try:
            if self.opening:
                await asyncio.wait([self.opening])
            if hasattr(self, "page"):
                await (self.page.context.close() if self.guard_proxy else self.page.close())
            if self.opening:
                self.opening.result()
        finally:  # awaits nothing, as the driver may have hung
            if self.opening:
                self.opening.cancel()
            if self.guard_proxy:
                self.guard_proxy.close()

    async def evaluate(self, expression: str) -> Any:
        """The value of an expression in the main frame. None between two documents."""
        call = {"expression": expression, "returnByValue": True, "awaitPromise": True}
        try:
            answer = await self.session.send("Runtime.evaluate", call)
        except Error as error:
            if "closed" in error.message.replace("navigated or closed", ""):
                raise
            return None
        return None if "exceptionDetails" in answer else answer["result"].get("value")

    async def frame_element(self, frame: str, world: int | None = None) -> Event:
        """A reference to the element that holds a frame, for Runtime.callFunctionOn."""
        owner = await self.session.send("DOM.getFrameOwner", {"frameId": frame})
        where = {"executionContextId": world} if world else {}
        node = {"backendNodeId": owner["backendNodeId"], **where}
        return {
            "objectId": (await self.session.send("DOM.resolveNode", node))["object"]["objectId"]
        }

    async def holds_content(self, frame: str) -> bool:
        function = "function () { return __batchscraper.holdsContent(this) }"
        with suppress(Error):  # it has just been removed
            call = {"functionDeclaration": function, **await self.frame_element(frame)}
            answer = await self.session.send("Runtime.callFunctionOn", call)
            return answer["result"].get("value") is True
        return False

    async def reply(self, method: str, event: Event, **parameters: Any) -> None:
        """Answer a paused request."""
        with suppress(Error):  # the page has withdrawn the request
            await self.session.send(method, {"requestId": event["requestId"], **parameters})

    def _on_paused(self, event: Event) -> None:
        url = event["request"]["url"]
        if self.visitor:
            self.visitor.on_paused(event)
        elif url == SIGN_IN_URL:
            self._spawn(self.reply("Fetch.continueRequest", event))
        elif url == self._resting_url:
            self._spawn(self.reply("Fetch.fulfillRequest", event, **_EMPTY_PAGE))
        else:  # the last words of a page
            self._spawn(self.reply("Fetch.failRequest", event, errorReason="Aborted"))

    def _on_auth(self, event: Event) -> None:
        answer = {"response": "CancelAuth"}
        is_proxy = event["authChallenge"].get("source") == "Proxy"
        if self.guard_proxy and is_proxy and event["request"]["url"] == SIGN_IN_URL:
            answer = {"response": "ProvideCredentials", **self.guard_proxy.credentials}
        self._spawn(self.reply("Fetch.continueWithAuth", event, authChallengeResponse=answer))

    def _on_request(self, request: Request) -> None:
        if self.visitor:
            self.visitor.on_request(request)

    def _on_request_end(self, request: Request) -> None:
        if self.visitor:
            self.visitor.on_request_end(request)

    def _on_lost(self, _: Page) -> None:
        self.is_clean = False
        if self.visitor:
            self.visitor.on_lost()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        async def quietly() -> None:
            with suppress(Exception):  # the tab is gone, which its visitor hears anyway
                await work

        task = asyncio.create_task(quietly())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


async def _dismiss(dialog: Dialog) -> None:
    await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())
