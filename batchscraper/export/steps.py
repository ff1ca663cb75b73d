"""A failure's next step, fitted to where it is shown: a terminal, or a service's callers."""

import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from batchscraper.ledger.tallies import Tally
from batchscraper.model.reasons import step_for
from batchscraper.model.steps import Step

# A service sends requests under its operator's options, so these steps are not a caller's to take.
_WITHOUT_OPTION = {
    ("lane", "my-browser"): (
        "The service cannot sign in or answer a notice. Fetch again once the page is open to it."
    ),
    ("delay", None): "Wait a while, then fetch again.",
    ("allow_private", None): "Fetch again once the service's operator has allowed the address.",
}
# The advice that ends a detail, where it names such an option.
_ABOUT_AN_OPTION = re.compile(r"; [^;]*(?:header option|with --|longer (?:delay|timeout))[^;]*$")


class TerminalStep(NamedTuple):
    """Advice, and the command that follows it, if one would help."""

    advice: str
    command: str | None = None


def terminal_step(kind: Tally, uid: str, served_folder: Path | None = None) -> TerminalStep:
    """A folder that is not served may have been moved, so OUT stands for it."""
    step = (served_step if served_folder else step_for)(kind.status, kind.reason, kind.queue)
    if not step.operation:
        return TerminalStep(step.advice)
    words = ["batchscraper", step.operation, str(served_folder or "OUT"), "--batch", uid]
    arguments = {"reason": kind.reason or "", **step.options} if step.by_reason else step.options
    for name, value in arguments.items():
        words += [f"--{name.replace('_', '-')}", value]
    return TerminalStep(step.advice, shlex.join(words))


def served_step(status: str, reason: str | None, queue: str | None) -> Step:
    """The next step, with only those options that a service's caller can set."""
    step = step_for(status, reason, queue)
    for name, value in step.options.items():
        if advice := _WITHOUT_OPTION.get((name, value)) or _WITHOUT_OPTION.get((name, None)):
            return replace(step, advice=advice, options={})
    return step


def served_detail(detail: str | None) -> str | None:
    """A row's detail, less advice that only a command could follow."""
    return detail and _ABOUT_AN_OPTION.sub(".", detail)
