"""A failure's next step as a terminal command. OUT stands for the output folder."""

from typing import NamedTuple

from batchscraper.ledger.tallies import Tally
from batchscraper.model.reasons import step_for


class TerminalStep(NamedTuple):
    """Advice, and the command that follows it, if one would help."""

    advice: str
    command: str | None = None


def next_step(kind: Tally) -> TerminalStep:
    step = step_for(kind.status, kind.reason, kind.queue)
    if not step.operation:
        return TerminalStep(step.advice)
    arguments = {"reason": kind.reason, **step.options} if step.by_reason else step.options
    flags = (f"--{name.replace('_', '-')} {value}" for name, value in arguments.items())
    return TerminalStep(step.advice, " ".join(["batchscraper", step.operation, "OUT", *flags]))
