"""The two cookies of a signed-in browser: its session, which scripts cannot read, and the CSRF token that they send."""

import hashlib

from flask import Flask, current_app, g, request, session
from flask.sessions import SecureCookieSessionInterface
from flask_wtf.csrf import generate_csrf, validate_csrf
from werkzeug.wrappers import Response
from wtforms import ValidationError

from dynamo_core.roles import ForbiddenError

from .site import Site

LARGEST_FORM = 50_000


class _Sessions(SecureCookieSessionInterface):
    def __init__(self, site: Site) -> None:
        self.site = site

    def get_cookie_secure(self, app: Flask) -> bool:
        return (self.site.own_origin() or "").startswith("https:")


def configure(server: Flask, secret: str, site: Site) -> None:
    # Cookies ignore ports, so two databases served from one machine need different names.
    name = f"dynamo-{hashlib.sha256(secret.encode()).hexdigest()[:8]}"
    server.session_interface = _Sessions(site)
    server.config.update(
        SECRET_KEY=secret,
        SESSION_COOKIE_NAME=name,
        SESSION_COOKIE_SAMESITE="Lax",
        CSRF_COOKIE_NAME=f"{name}-csrf",
        # The database ends sessions. Neither signature may lapse under a display that is never reloaded.
        PERMANENT_SESSION_LIFETIME=10 * 365 * 86400,
        WTF_CSRF_TIME_LIMIT=None,
    )


def session_key() -> str | None:
    key: str | None = session.get("key")
    return key


def start_session(key: str, response: Response) -> None:
    session.clear()
    g.pop("csrf_token", None)
    session["key"] = key
    give_csrf_token(response)


def give_csrf_token(response: Response) -> None:
    """Dash and `assets/files.js` send it back in a header."""
    secure = current_app.session_interface.get_cookie_secure(current_app)
    response.set_cookie(current_app.config["CSRF_COOKIE_NAME"], generate_csrf(), secure=secure, samesite="Lax")


def end_session(response: Response) -> None:
    session.clear()
    response.delete_cookie(current_app.config["CSRF_COOKIE_NAME"])


def check_csrf_token() -> None:
    if not (token := request.headers.get("X-CSRFToken")) and request.blueprint == "sign_in":
        request.max_content_length = LARGEST_FORM
        token = request.form.get("csrf_token")
    try:
        validate_csrf(token)
    except ValidationError:
        raise ForbiddenError("This page is out of date. Reload it, and try again. Nothing was changed.") from None
