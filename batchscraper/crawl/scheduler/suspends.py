"""Notices that the process was suspended, as by Ctrl-Z or a closed laptop."""

import asyncio
import time

_BEAT_SECONDS = 0.5
_SUSPEND_SECONDS = 3.0


class Suspends:
    """Counts the gaps in a heartbeat. It uses the wall clock, as the monotonic one may sleep."""

    def __init__(self) -> None:
        self._count, self._seen_at = 0, time.time()

    def count(self) -> int:
        before, self._seen_at = self._seen_at, time.time()
        self._count += self._seen_at - before > _SUSPEND_SECONDS
        return self._count

    async def keep_watching(self) -> None:
        while True:
            self.count()
            await asyncio.sleep(_BEAT_SECONDS)
