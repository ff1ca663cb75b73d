"""Child processes: how the readers, the service's crawler and the Python call's are started.

A child runs a module of this package. Its standard input is a pipe from the parent, which carries
one line of JSON and then stays open. The pipe closes however the parent ends, and that tells the
child to stop. Nothing depends on a process id: in a Windows virtual environment, the process that
is started is only a launcher of the real one.

multiprocessing would run the user's main script again in each child.
"""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any


class Child:
    """A running child process, as its parent sees it.

    `request` goes through the pipe, as anyone can read a command line and options may be secret.
    The child inherits `shared`, under the same `fileno()`. By default its output goes to our
    standard error, as our standard output may be an MCP client's.
    """

    def __init__(
        self,
        module: str,
        request: Mapping[str, Any],
        *,
        env: Mapping[str, str] | None = None,
        shared: socket.socket | None = None,
        stdout: int | None = 2,
        stderr: int | None = None,
    ) -> None:
        line = json.dumps(request, default=os.fspath).encode() + b"\n"
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
            # The path carries an egg along.
            env={**os.environ, **(env or {}), "PYTHONPATH": os.pathsep.join(sys.path)},
            **_platform_arguments(shared),
        )
        assert self.process.stdin
        self._pipe = self.process.stdin
        with suppress(OSError):  # a child that died at once is noticed like any other
            self._pipe.write(line)
            self._pipe.flush()

    def ask_to_stop(self) -> None:
        with suppress(OSError):
            self._pipe.close()

    def stop(self, grace_seconds: float = 0) -> None:
        """Ask it to stop, and kill it if it has not done so in time."""
        self.ask_to_stop()
        try:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(grace_seconds)
        finally:
            self.process.kill()
            self.process.wait()


def read_request() -> dict[str, Any]:
    """In a child: what the parent sent. Exits if the parent ended before it had sent it all."""
    line = sys.stdin.buffer.readline()
    if not line.endswith(b"\n"):
        sys.exit(1)
    request: dict[str, Any] = json.loads(line)
    return request


def watch_parent(stop: Callable[[], object]) -> None:
    """In a child, after `read_request`: call `stop` in a thread when the parent asks, or ends."""

    def watch() -> None:
        os.read(0, 1)
        stop()

    threading.Thread(target=watch, daemon=True).start()


def _platform_arguments(shared: socket.socket | None) -> dict[str, Any]:
    """A process group of its own keeps a terminal's Ctrl-C from the child: the parent decides."""
    handles = [shared.fileno()] if shared else []
    if sys.platform == "win32":
        if shared:
            shared.set_inheritable(True)
        return {
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP,
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
        }
    return {"process_group": 0, "pass_fds": handles}
