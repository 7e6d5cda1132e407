"""The web application: its factory, its guard, its routes and its server. The screens are in `pages/`."""

from .factory import create_app
from .server import Server

__all__ = ["Server", "create_app"]
