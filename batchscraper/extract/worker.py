"""A reader process: captures in, readings out, in order. The pool starts it."""

import gc
import os
import pickle
import signal
import socket
import sys
from contextlib import suppress

from batchscraper.child import read_request, watch_parent
from batchscraper.extract.frames import HEADER_BYTES, MAX_MEMORY_BYTES, OUT_OF_MEMORY, frame
from batchscraper.extract.reader import read
from batchscraper.model.capture import Capture
from batchscraper.model.outcomes import failed
from batchscraper.model.reading import Reading, ReadSpec


def main() -> None:
    channel = socket.socket(fileno=read_request()["socket"])
    watch_parent(lambda: os._exit(0))
    _limit_memory()
    gc.freeze()
    gc.set_threshold(50_000)  # a page makes thousands of objects, and hardly any cycles
    with suppress(ConnectionError), channel, channel.makefile("rb") as tasks:
        channel.sendall(frame("ready"))
        while header := tasks.read(HEADER_BYTES):
            size = int.from_bytes(header)
            if len(task := tasks.read(size)) < size:
                break
            channel.sendall(_answer(*pickle.loads(task)))


def _answer(capture: Capture, spec: ReadSpec, seconds: float) -> bytes:
    # The pool enforces the time limit. This ends a stuck worker whose parent was killed.
    _limit_cpu(2 * seconds + 5)
    try:
        return frame(read(capture, spec))
    except MemoryError:
        return frame(Reading(OUT_OF_MEMORY))
    except Exception as error:
        detail = f"Reading the page raised {type(error).__name__}; its body is kept for reprocess."
        message = ascii(error)[:500]
        reading = Reading(failed("internal_error", detail))
        reading.errors.append({"path": "", "code": "internal_error", "message": message})
        return frame(reading)
    finally:
        _limit_cpu(0)


def _limit_cpu(seconds: float) -> None:
    """Not by the wall clock, which runs on while the process is suspended."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is set already
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


if __name__ == "__main__":
    main()
