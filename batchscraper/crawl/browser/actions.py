"""Takes the steps of `actions` on a page."""

import asyncio
import re
from collections.abc import Sequence

from playwright.async_api import Error, Locator, Page
from playwright.async_api import TimeoutError as NotInTimeError

from batchscraper.crawl.browser.readiness import Readiness
from batchscraper.crawl.downloader.fetch import RenderError
from batchscraper.model.actions import Action, Click, FillInput, Press, Scroll, Select, Wait
from batchscraper.model.outcomes import failed

MAX_SECONDS = 120
# How long an element may take to appear or to become usable, on a page that has settled.
_ELEMENT_MILLISECONDS = 5000
_OPTIONAL_MILLISECONDS = 1000
_AXES = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
# Playwright's own messages quote the values that were filled.
_CAUSES = {
    "parsing css selector": "its selector is not valid CSS",
    "unknown key": "there is no such key",
    "not an <input>|cannot be filled|cannot type|malformed value": "the element takes no such text",
    "not a <select>": "the element is not a <select>",
}


class _StepError(Exception):
    """Why a step could not be taken."""


async def perform(
    steps: Sequence[Action], page: Page, readiness: Readiness, passwords: list[str]
) -> None:
    """Raises RenderError, naming the step that failed. Adds to `passwords` those that it fills."""
    deadline = asyncio.get_running_loop().time() + MAX_SECONDS
    for number, step in enumerate(steps, 1):
        try:
            async with asyncio.timeout_at(deadline):
                await _repeat(step, page, readiness, passwords)
        except TimeoutError:
            raise _failure(number, step, f"the actions took over {MAX_SECONDS} s") from None
        except _StepError as error:
            if not step.optional:
                raise _failure(number, step, str(error)) from None


async def _repeat(step: Action, page: Page, readiness: Readiness, passwords: list[str]) -> None:
    for done in range(getattr(step, "repeat", 1)):
        before = readiness.content
        try:
            has_moved = await _take(step, page, not (done or step.optional), passwords)
        except _StepError:
            if done:
                return  # the element is gone
            raise
        await readiness.wait(for_selector=False)
        if readiness.content == before and not has_moved:
            return


async def _take(step: Action, page: Page, is_needed: bool, passwords: list[str]) -> bool:
    """Returns whether it scrolled."""
    timeout = _ELEMENT_MILLISECONDS if is_needed else _OPTIONAL_MILLISECONDS
    element = None
    try:
        if selector := getattr(step, "selector", None):
            element = await _find(page, selector, timeout)
            await _use(step, element, passwords)
        match step:
            case Wait():
                await asyncio.sleep(step.milliseconds / 1000)
            case Scroll():
                distance = 10**7 if step.amount is None else step.amount
                by = [distance * sign for sign in _AXES[step.direction]]
                return bool(await page.evaluate("by => __batchscraper.scroll(...by)", by))
            case Press():
                await page.keyboard.press(step.key)
    except NotInTimeError:
        lacks = "has no such option" if isinstance(step, Select) else "is covered"
        cause = f"the element is disabled or {lacks}" if element else "no visible element matches"
        raise _StepError(cause) from None
    except Error as error:
        if page.is_closed() or re.search("has been closed|crashed", error.message):
            raise
        known = (why for sign, why in _CAUSES.items() if re.search(sign, error.message.lower()))
        raise _StepError(next(known, "the browser could not do that to this page")) from None
    return False


async def _use(step: Action, element: Locator, passwords: list[str]) -> None:
    timeout = _ELEMENT_MILLISECONDS
    match step:
        case Click():
            # Readiness waits for a navigation, whose host's turn may be far off.
            await element.click(timeout=timeout, no_wait_after=True)
        case FillInput():
            kind = await element.get_attribute("type", timeout=timeout) or ""
            if step.value and kind.lower() == "password":
                passwords.append(step.value)
            await element.fill(step.value, timeout=timeout)
        case Select():
            await element.select_option(step.value, timeout=timeout)
        case Press():
            await element.focus(timeout=timeout)


async def _find(page: Page, selector: str, timeout: int) -> Locator:
    """The first visible match, in the page or else in one of its frames."""
    found = [each.locator(f"css={selector}").filter(visible=True).first for each in page.frames]
    for element in found:
        if await element.count():
            return element
    await found[0].wait_for(timeout=timeout)
    return found[0]


def _failure(number: int, step: Action, cause: str) -> RenderError:
    name = f"{step.type} {getattr(step, 'selector', None) or ''}".strip()
    detail = f"Step {number} ({name}) failed: {cause}; correct it, or make it optional."
    return RenderError(failed("action_failed", detail))
