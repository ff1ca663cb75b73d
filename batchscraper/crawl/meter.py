"""Shows how far a batch has come: a bar on a terminal, and plain lines anywhere else."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from batchscraper.crawl.console import say

_LINE_SECONDS = 10.0


@contextmanager
def meter(total: int) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call, as often as is handy, with the rows done and the successes."""
    first: tuple[float, int] | None = None
    with _bar(total) if sys.stderr.isatty() else _lines() as show:

        def update(done: int, valid: int) -> None:
            nonlocal first
            started, done_before = first = first or (time.monotonic(), done)
            text = f"{done:,}/{total:,} rows: {valid:,} succeeded, {done - valid:,} failed"
            if done > done_before:
                seconds = (time.monotonic() - started) / (done - done_before) * (total - done)
                text += f", {timedelta(seconds=round(seconds))} left"
            show(done, text)

        yield update


@contextmanager
def _lines() -> Iterator[Callable[[int, str], None]]:
    last = time.monotonic()

    def show(done: int, text: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _LINE_SECONDS:
            last = time.monotonic()
            say(text)

    yield show


@contextmanager
def _bar(total: int) -> Iterator[Callable[[int, str], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    bar = Progress(
        BarColumn(bar_width=24),
        "{task.description}",
        console=Console(stderr=True, soft_wrap=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("", total=total)
    with bar:
        yield lambda done, text: bar.update(task, completed=done, description=text, refresh=True)
