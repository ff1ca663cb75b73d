"""How scrapy-playwright gets its browser: one that we start, or the user's own."""

import json
import os
import signal
import sys
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from playwright.async_api import Browser, Dialog
from scrapy_playwright.handler import Config
from scrapy_playwright.provider import PlaywrightBrowserProvider

from batchscraper.crawl.browser.discovery import find_browser, how_to_get_one
from batchscraper.crawl.browser.profile import Profile
from batchscraper.crawl.compat import kill_playwright_driver
from batchscraper.crawl.threads import in_daemon_thread

_DISABLED_FEATURES = (
    # Each tab's unseen window would render its own address bar, at a third of the tab's cost.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,"
    "PreloadTopChromeWebUI,"
    # A tab keeps its process and its frame from page to page, which saves a third of a page's cost.
    "RenderDocument,SpareRendererForSitePerProcess,ProactivelySwapBrowsingInstance,"
    "BackForwardCache,"
    # This list replaces Playwright's, so these are repeated from it.
    "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch"
)
_FLAGS = (
    f"--disable-features={_DISABLED_FEATURES}",
    # Tabs go through their guard proxies. All else, such as Chromium's update checks, fails.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--block-new-web-contents",
    "--disable-gpu",
    # In a process of its own, another site's frame would send its requests past the interceptor.
    "--disable-site-isolation-trials",
    "--renderer-process-limit=1",  # for each tab, as contexts never share one
    "--js-flags=--max-old-space-size=1024",
)


class Provider(PlaywrightBrowserProvider):  # type: ignore[misc]
    """Launches Chromium with a temporary profile, or connects to the user's Chrome."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._profile: Profile | None = None
        self._browser_pid: int | None = None
        self._browser: Browser | None = None

    async def launch_browser(self) -> Browser:
        """We ask first, to learn early whether it starts; scrapy-playwright gets the same one."""
        if not self._browser:
            self._browser = await (self._connect() if self.config.cdp_url else self._launch())
        return self._browser

    async def _connect(self) -> Browser:
        # Without no_defaults, Playwright would change downloads and colours in the user's tabs.
        browser: Browser = await self.browser_type.connect_over_cdp(
            await in_daemon_thread(_web_socket_of, self.config.cdp_url), no_defaults=True, timeout=0
        )
        # While nobody listens, Playwright dismisses the dialogs of all tabs.
        browser.contexts[0].on("dialog", _leave_to_user)
        return browser

    async def _launch(self) -> Browser:
        if not (executable := find_browser()):
            raise FileNotFoundError(how_to_get_one())
        self._profile = Profile()
        context = await self.browser_type.launch_persistent_context(
            self._profile.path,
            executable_path=executable,
            args=_FLAGS,
            ignore_default_args=["--disable-popup-blocking"],
            # Chromium refuses to start its sandbox as root.
            chromium_sandbox=not hasattr(os, "geteuid") or os.geteuid() != 0,
            # Else Ctrl-C would close the browser under its pages, and fail them.
            handle_sigint=False,
        )
        browser: Browser = context.browser
        session = await browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        self._browser_pid = next(each["id"] for each in processes if each["type"] == "browser")
        browser.on("disconnected", self._forget_browser)
        return browser

    def kill(self) -> None:
        """Kill the driver, and the browser that we launched; never the user's own."""
        if self._browser_pid:
            with suppress(OSError):
                if sys.platform == "win32":
                    os.kill(self._browser_pid, signal.SIGTERM)
                else:  # Playwright starts it as the leader of a process group
                    os.killpg(self._browser_pid, signal.SIGKILL)
        with suppress(AttributeError, ProcessLookupError):  # it never started, or has ended
            kill_playwright_driver(self.playwright_context_manager)

    def remove_profile(self) -> None:
        if self._profile:
            self._profile.remove()

    def _forget_browser(self, _: Browser) -> None:
        self._browser_pid = None


def _leave_to_user(_: Dialog) -> None:
    pass


def _web_socket_of(cdp_url: str) -> str:
    """Playwright would ask through HTTP_PROXY, even on loopback."""
    if cdp_url.startswith("ws"):
        return cdp_url
    base = cdp_url.rstrip("/")
    try:
        with build_opener(ProxyHandler({})).open(f"{base}/json/version", timeout=30) as answer:
            return str(json.load(answer)["webSocketDebuggerUrl"])
    except HTTPError as error:
        error.close()
        if error.code != 404:
            raise
    # Switched on at chrome://inspect, Chrome serves this alone, once its user has allowed it.
    return f"ws{base.removeprefix('http')}/devtools/browser"
