"""The commands that serve the dashboard."""

import signal
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dynamo_core.errors import DynamoError

from .options import Database, opened

if TYPE_CHECKING:
    from dynamo_core.web import Server

LOOPBACK, USUAL_PORT = "127.0.0.1", 8050

commands = typer.Typer()


@commands.command()
def demo(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: 8050, or any free port.")] = None,
    browser: Annotated[bool, typer.Option(help="Open it in the browser.")] = True,
) -> None:
    """Explore the simulated example events. Your own are not touched."""
    from dynamo_core.service.demo import FIRST_EVENT, Demo
    from dynamo_core.web import Server, create_app

    scratch = tempfile.TemporaryDirectory(prefix="dynamo-demo-", ignore_cleanup_errors=True)
    with scratch as folder, opened(str(Path(folder) / "demo.sqlite")) as workspace:
        app = create_app(workspace, Demo.set_up(workspace))
        workspace.briefing(FIRST_EVENT)
        try:
            server = Server(app, LOOPBACK, USUAL_PORT if port is None else port)
        except DynamoError:
            if port is not None:
                raise
            server = Server(app, LOOPBACK, 0)
        address = f"{server.url}/events/{FIRST_EVENT}"
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        _run(server, f"The demo, in which nothing is kept, is at {address}")


@commands.command()
def serve(
    db: Database = None,
    host: Annotated[str, typer.Option(help="Any but a loopback address needs accounts.")] = LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535)] = USUAL_PORT,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", envvar="DYNAMO_PUBLIC_URL", help="The address that people type.")
    ] = None,
    trusted_proxy: Annotated[
        str | None, typer.Option(metavar="IP", envvar="DYNAMO_TRUSTED_PROXY", help="A proxy on another machine.")
    ] = None,
) -> None:
    """Serve the dashboard for your own events."""
    from dynamo_core.web import Server, Site, create_app

    site = Site.of(public_url, trusted_proxy)
    with opened(db) as workspace:
        server = Server(create_app(workspace, site=site), host, port)
        if server.shared and not (site.public_url or "").startswith("https:"):
            print("Warning: without a TLS proxy, passwords and trials cross the network unencrypted.", file=sys.stderr)
        _run(server, f"Dynamo is at {server.url}" + (f" for {site.public_url}" if site.public_url else ""))


def _run(server: "Server", greeting: str) -> None:
    # Asked to end, leave as on Ctrl+C, so that the database is closed and the demo's folder removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(greeting, "Press Ctrl+C to stop.", sep="\n", flush=True)
    server.run()
