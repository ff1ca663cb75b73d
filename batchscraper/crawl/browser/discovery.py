"""Finds the browser, without starting it or Playwright."""

import os
import shutil
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

from batchscraper.contracts.selectors import check_css, split_css
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options

SETTING = "BATCHSCRAPER_BROWSER"

_COMMANDS = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome")
# On macOS and Windows, an installed Chrome is not on PATH.
_INSTALLED = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "${PROGRAMFILES}/Google/Chrome/Application/chrome.exe",
    "${LOCALAPPDATA}/Google/Chrome/Application/chrome.exe",
)
_IN_PLAYWRIGHT = ("chrome-linux*/chrome", "chrome-win*/chrome.exe", "*/*.app/Contents/MacOS/*")
_CONNECT_SECONDS = 3


def find_browser() -> str | None:
    """The one that the setting names, else the system's Chromium or Chrome, else Playwright's."""
    if named := os.environ.get(SETTING):
        return shutil.which(str(Path(named).expanduser()))
    candidates = [*_COMMANDS, *map(os.path.expandvars, _INSTALLED), *_installed_by_playwright()]
    return next(filter(None, map(shutil.which, candidates)), None)


def how_to_get_one() -> str:
    if named := os.environ.get(SETTING):
        return f"{SETTING} names {named}, which is not a program; correct or unset it."
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return (
        "No Chromium or Chrome was found; install one with: "
        f"{python} -m playwright install --with-deps --no-shell chromium"
    )


def require_browser(options: Options) -> None:
    """Raises InputError if the options need a browser that is not there."""
    if options.lane == "http" and options.needs_rendering:
        raise InputError(
            "wait_for, actions, wait_before_scraping, screen_size and the format screenshot "
            "need a browser; leave out lane=http."
        )
    if options.wait_for:
        _check_selector(options.wait_for)
    if options.fetch_lane == "browser" and not find_browser():
        raise InputError(how_to_get_one())
    if options.fetch_lane == "my-browser" and not _listens(options.cdp_url):
        raise InputError(how_to_open_chrome(options.cdp_url))


def how_to_open_chrome(cdp_url: str) -> str:
    return (
        f"No Chrome answers at {urlsplit(cdp_url).netloc}; switch on remote debugging at "
        "chrome://inspect/#remote-debugging and allow the connection, or set cdp_url."
    )


def _check_selector(selector: str) -> None:
    try:
        check_css(selector)
        if split_css(selector)[0] != selector:
            raise ValueError("it selects an element, so leave out ::text and ::attr")
    except ValueError as error:
        cause = str(error).partition("; write an XPath")[0]
        raise InputError(f"Bad option wait_for, which takes a CSS selector: {cause}.") from None


def _listens(url: str) -> bool:
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme in ("https", "wss") else 80)
    try:
        socket.create_connection((parts.hostname, port), _CONNECT_SECONDS).close()
    except OSError:
        return False
    return True


def _installed_by_playwright() -> list[str]:
    """Newest first."""
    caches = {
        "darwin": "~/Library/Caches",
        "win32": os.environ.get("LOCALAPPDATA", "~/AppData/Local"),
    }
    cache = caches.get(sys.platform, os.environ.get("XDG_CACHE_HOME", "~/.cache"))
    folder = os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or f"{cache}/ms-playwright"
    root = Path(os.path.expanduser(folder))  # noqa: PTH111 (a daemon's user may have no home)
    found = (path for pattern in _IN_PLAYWRIGHT for path in root.glob(f"chromium-*/{pattern}"))
    return sorted(map(str, found), reverse=True)


if __name__ == "__main__":  # how the Makefile asks
    sys.exit(0 if find_browser() else 1)
