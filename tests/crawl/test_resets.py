"""A server that resets the connection as soon as it has answered.

Only the command runs on uvloop, which treats such a socket unlike asyncio's own loop.
"""

import socket
import struct
import threading
from contextlib import suppress

from tests.support.runs import Folder, write_list
from tests.support.site import article


def test_what_came_before_a_reset_is_read(batchscraper, tmp_path):
    def serve():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as connection, suppress(OSError, IndexError):
                    path = connection.recv(2**16).split()[1].decode()
                    padding = "<!---->" * 10_000 * ("long" in path)  # over one read of 64 KiB
                    body = article(f"Kettle {path}", extra=padding).encode()
                    head = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(body)
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, at_once)
                    connection.sendall(head + body)

    at_once = struct.pack("ii", 1, 0)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        urls = [f"{origin}/{size}{n}" for n in range(10) for size in ("short", "long")]
        options = ["--out", "out", "--delay", "0", "--retries", "0", "--timeout", "5"]
        batchscraper("run", write_list(tmp_path / "list.txt", urls), *options)
        with suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)
    assert Folder(tmp_path / "out").outcomes == ["success"] * 20
