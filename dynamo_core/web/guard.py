"""Every request passes here first: where it came from, who made it, and whether their role allows it.

Whatever has no declared role is refused, even to an admin.
"""

from dataclasses import dataclass
from urllib.parse import quote, urlencode

from dash import Dash
from flask import Response, g, redirect, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized, UnsupportedMediaType
from werkzeug.wrappers import Response as AnyResponse

from dynamo_core.roles import ForbiddenError, Person, Role, role_of
from dynamo_core.service.accounts import Accounts

from . import cookies
from .site import Site

CALLBACKS, ASSETS, PAGES = "/_dash-update-component", "_dash_assets.static", ("/", "/<path:path>")
POLLS = ("api.pulse", "api.event_pulse")
DASH_ENDPOINTS = {
    **dict.fromkeys(PAGES, Role.VIEWER),  # an empty frame: the router, a callback, checks each page's own role
    CALLBACKS: Role.VIEWER,  # and then the callback's own
    ASSETS: Role.VIEWER,
    "/_dash-component-suites/<string:package_name>/<path:fingerprinted_path>": Role.VIEWER,
    "/_dash-dependencies": Role.VIEWER,
    "/_dash-layout": Role.VIEWER,
    "/_favicon.ico": Role.VIEWER,
    "/_reload-hash": Role.VIEWER,
}
SIGN_IN_ASSETS = frozenset({"account.css", "base.css", "callbacks.js", "logo.svg", "theme.js", "widgets.css"})


@dataclass(frozen=True)
class Guard:
    app: Dash
    accounts: Accounts
    site: Site
    owner: str
    """Who the visitor is while there are no accounts."""

    def install(self) -> None:
        # Plotly, the grid and Dash's controls write style elements, so styles cannot be limited to files.
        policy = (
            f"default-src 'self'; script-src 'self' {' '.join(self.app.csp_hashes())}; "
            "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
            "object-src 'none'; worker-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
        )

        def harden(response: Response) -> Response:
            response.headers.setdefault("Content-Security-Policy", policy)
            response.headers["X-Content-Type-Options"] = "nosniff"
            response.headers["Referrer-Policy"] = "same-origin"
            if g.get("signed_in") and request.endpoint in PAGES:
                cookies.give_csrf_token(response)
                response.cache_control.no_store = True  # or Back, after signing out, would show an empty frame
            return response

        server = self.app.server
        server.extensions["guard"] = self
        server.before_request_funcs.setdefault(None, []).insert(0, self._admit)
        server.after_request(harden)

    def declared(self, endpoint: str) -> Role | None:
        return DASH_ENDPOINTS.get(endpoint, role_of(self.app.server.view_functions[endpoint]))

    def declared_for_callback(self, output: str) -> Role | None:
        return role_of(self.app.callback_map.get(output, {}).get("callback"))

    def _admit(self) -> AnyResponse | None:
        if not self.accounts.exist():
            self.site.check_alone()
            g.person = Person(self.owner, Role.ADMIN)
        elif request.endpoint == "api.health":
            return None  # a load balancer asks under any name
        else:
            self.site.check_shared()
            if self._needed() is Role.ANYONE:
                return None
            if (person := self._identified()) is None:
                return _to_sign_in()
            g.person = person
        _require(self._needed())
        if request.endpoint == CALLBACKS:
            _require(self.declared_for_callback(_callback_named()))
        return None

    def _needed(self) -> Role | None:
        if request.endpoint is None:
            return Role.VIEWER  # to be told that there is no such thing
        if request.endpoint == ASSETS and (request.view_args or {})["filename"] in SIGN_IN_ASSETS:
            return Role.ANYONE
        return self.declared(request.endpoint)

    def _identified(self) -> Person | None:
        if request.authorization and request.authorization.type == "bearer":
            if (person := self.accounts.of_token(request.authorization.token or "")) is None:
                raise _unauthorized("This token is unknown or revoked. An admin can make another.")
            if request.endpoint in DASH_ENDPOINTS or request.blueprint == "sign_in":
                raise ForbiddenError("A token is for the API and downloads. Pages need an account.")
            return person
        find = self.accounts.of_polling_session if request.endpoint in POLLS else self.accounts.of_session
        person = find(key) if (key := cookies.session_key()) else None
        if person and request.method not in ("GET", "HEAD", "OPTIONS"):
            cookies.check_csrf_token()
        g.signed_in = person is not None
        return person


def _require(role: Role | None) -> None:
    if role is None:
        raise ForbiddenError("No role has been declared for this, so nobody may use it.")
    g.person.require(role)


def _callback_named() -> str:
    """Dash runs the callback under `output` in this same parsed body, unless it is compressed: then it parses anew."""
    if "Content-Encoding" in request.headers:
        raise UnsupportedMediaType("Send the request uncompressed.")
    body = request.get_json()
    output = body.get("output") if isinstance(body, dict) else None
    return output if isinstance(output, str) else ""


def _to_sign_in() -> AnyResponse:
    followed = request.headers.get("Sec-Fetch-Mode") == "navigate" or request.endpoint in PAGES
    if request.blueprint == "sign_in":
        return redirect("/sign-in", 303)
    if request.method == "GET" and followed:
        wanted = quote(request.path) + f"?{request.query_string.decode('latin-1')}".rstrip("?")
        return redirect(f"/sign-in?{urlencode({'next': wanted})}", 303)
    raise _unauthorized("Sign in, or send a token in the header 'Authorization: Bearer TOKEN'.")


def _unauthorized(message: str) -> Unauthorized:
    return Unauthorized(message, www_authenticate=WWWAuthenticate("bearer"))
