"""Serve the application."""

import logging
import socket
import sys
import time
from contextlib import suppress
from typing import Any

from dash import Dash
from waitress import wasyncore
from waitress.server import create_server

from dynamo_core.errors import DynamoError

from .site import NEEDS_ACCOUNTS, is_loopback

THREADS = 16
# Windows has only select(), which watches at most 512 sockets. Elsewhere a process may usually open 1,024 files.
CONNECTIONS, _POLL = (500, wasyncore.poll) if sys.platform == "win32" else (900, wasyncore.poll2)
IDLE_SECONDS = 15  # a browser keeps six connections and polls on one, so the others must make room
PAUSE = 20e-6  # seconds for each open connection
TURN = 0.001  # seconds; at Python's usual 0.005, each read or write of a request waits that long for a computation


class Server:
    """Listening from the moment it is made. Port 0 picks a free one."""

    def __init__(self, app: Dash, host: str, port: int) -> None:
        self.shared = not is_loopback(host)
        if self.shared and not app.server.extensions["guard"].accounts.exist():
            raise DynamoError(NEEDS_ACCOUNTS)
        try:
            # Unlike waitress's own, this socket cannot share a busy port on Windows.
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            remedy = "Choose another with --port, or check --host."
            raise DynamoError(f"Cannot listen on port {port} of {host}: {error.strerror}. {remedy}") from None
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._sockets: dict[int, Any] = {}
        self._server: Any = create_server(
            app.server,
            map=self._sockets,
            sockets=[listener],
            threads=THREADS,
            connection_limit=CONNECTIONS,
            channel_timeout=IDLE_SECONDS,
            cleanup_interval=sys.maxsize,  # `_turn` does it
            recv_bytes=2**18,
            max_request_body_size=2 * app.server.config["MAX_CONTENT_LENGTH"],  # so Flask explains a near miss
            clear_untrusted_proxy_headers=False,  # the guard needs to see them
            ident="Dynamo",
        )

    def run(self) -> None:
        """Until Ctrl+C. Waitress's own loop visits every connection without rest, and so starves the threads."""
        sys.setswitchinterval(TURN)
        with suppress(KeyboardInterrupt, SystemExit):
            while True:
                self._turn()
                time.sleep(PAUSE * len(self._sockets))
        self._server.task_dispatcher.shutdown()

    def _turn(self) -> None:
        # Waitress would close idle connections as it lists those to wait on, and so wait on closed ones. That fails on
        # Windows, and elsewhere drops a new connection that is given the same number.
        self._server.maintenance(time.time())
        known = len(self._sockets)
        _POLL(1, self._sockets)
        # It accepts one connection a turn, which would keep a crowd waiting for seconds.
        while known < (known := len(self._sockets)) and self._server.readable():
            self._server.handle_accept()
