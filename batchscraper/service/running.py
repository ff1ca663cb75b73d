"""Runs the service: on a port, or on standard input and output."""

import asyncio
import errno
import socket
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from batchscraper.crawl.console import say
from batchscraper.model.errors import InputError
from batchscraper.operations.served.folder import ServedFolder
from batchscraper.operations.served.keys import api_key
from batchscraper.operations.served.policy import Policy
from batchscraper.service.mcp.server import tool_server

_SECONDS_TO_CLOSE = 3


def serve_http(folder: Path, policy: Policy, host: str, port: int, names: Sequence[str]) -> None:
    # Not at the top: an MCP client on standard input should not wait for these to load.
    import uvicorn

    from batchscraper.service.app import create_app

    with _listen(host, port) as listener:
        served = ServedFolder(folder, policy)
        key = api_key(served.path)
        config = uvicorn.Config(
            create_app(served, key.value, [host, *names]),
            log_level="warning",
            ws="none",
            proxy_headers=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_SECONDS_TO_CLOSE,
        )
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://{f'[{address}]' if ':' in address else address}:{listener.getsockname()[1]}"
        say(f"Serving {served.path} at {url} (API docs at /docs, MCP at /mcp).")
        say(f"The API key is in {key.place}, the webhook secret in {served.webhook_secret.place}.")
        if sys.stderr.isatty():  # a log must not get the key
            print(f"Dashboard: {url}/#key={quote(key.value, safe='')}", file=sys.stderr)
        uvicorn.Server(config).run([listener])


def serve_stdio(folder: Path, policy: Policy) -> None:
    async def serve(served: ServedFolder) -> None:
        async with served.running():
            await tool_server(served).run_stdio_async()

    asyncio.run(serve(ServedFolder(folder, policy)))


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OverflowError, TypeError):
        raise InputError("--host takes an address, and --port a number up to 65535.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use; choose another with --port.") from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    # Connections inherit it; without it, a body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
