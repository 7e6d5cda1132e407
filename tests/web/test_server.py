"""The server's loop, one turn at a time."""

import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from dynamo_core.web import Server


@pytest.fixture
def served(app):
    server = Server(app, "127.0.0.1", 0)
    with ExitStack() as clients:
        yield server, lambda: clients.enter_context(socket.create_connection(("127.0.0.1", urlsplit(server.url).port)))
    server._server.task_dispatcher.shutdown()
    for channel in list(server._sockets.values()):
        channel.close()


def test_every_waiting_connection_is_accepted_at_once(served):
    server, connect = served
    for _ in range(20):
        connect()
    server._turn()
    assert len(server._server.active_channels) == 20


def test_closing_an_idle_connection_does_not_drop_a_new_one(served):
    server, connect = served
    connect()
    server._turn()
    (idle,) = server._server.active_channels.values()
    idle.last_activity = server._server.next_channel_cleanup = 0
    new = connect()
    server._turn()
    assert [channel.addr for channel in server._server.active_channels.values()] == [new.getsockname()]
