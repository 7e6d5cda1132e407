"""The web application: its factory, its guard, its routes and its server. The screens are in `pages/`."""

from .factory import create_app
from .server import Server
from .site import Site

__all__ = ["Server", "Site", "create_app"]
