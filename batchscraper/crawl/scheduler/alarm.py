"""A timer that keeps only the earliest of the times it is set to."""

import asyncio
import time
from collections.abc import Callable
from math import inf


class Alarm:
    """Calls `ring` once, at the earliest monotonic time asked for since it last rang."""

    def __init__(self, ring: Callable[[], None]) -> None:
        self._ring = ring
        self._timer: asyncio.TimerHandle | None = None
        self._at = inf

    def ring_soon(self) -> None:
        self.ring_at(0.0)

    def ring_at(self, when: float) -> None:
        if when < self._at:
            self.cancel()
            delay = max(0.0, when - time.monotonic())
            self._timer = asyncio.get_running_loop().call_later(delay, self._fire)
            self._at = when

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._at = None, inf

    def _fire(self) -> None:
        self._timer, self._at = None, inf
        self._ring()
