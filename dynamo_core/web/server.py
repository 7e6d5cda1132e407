"""Serve the application."""

import logging
import socket

from dash import Dash
from waitress.server import create_server

from dynamo_core.errors import DynamoError

from .site import NEEDS_ACCOUNTS, is_loopback

THREADS = 16
CONNECTIONS = 500  # Windows' select() watches at most 512 sockets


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
        self._server = create_server(
            app.server,
            sockets=[listener],
            threads=THREADS,
            connection_limit=CONNECTIONS,
            max_request_body_size=2 * app.server.config["MAX_CONTENT_LENGTH"],  # so Flask explains a near miss
            clear_untrusted_proxy_headers=False,  # the guard needs to see them
            ident="Dynamo",
        )

    def run(self) -> None:
        self._server.run()
